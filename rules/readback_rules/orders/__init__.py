"""What an order means, for every comparison of orders: duplicates, tool calls, claims, rules and reruns.

units, routes, schedules   the three tables
sig                        amounts, counts and schedules in a text
model                      a FHIR resource, parsed into an `Order`
equivalence                when two orders are duplicates
totals                     how much an order gives in one dose, and in a day
"""
