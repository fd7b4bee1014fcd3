"""What an order means, for every comparison of orders: duplicates, tool calls, claims, rules and reruns.

units, routes, schedules   the three tables
sig                        amounts, counts and schedules in a text
model                      a FHIR resource, parsed into an `Order`
instructions               all that a dosage says, in its text and in its structure
arguments                  a tool's plain arguments, as a resource
describing                 an order's parts in words, for a person to read
equivalence                when two orders are duplicates
identity, attributes       what is ordered, for whom, when and how, in forms that runs can be compared by
totals                     how much an order gives in one dose, and in a day
"""
