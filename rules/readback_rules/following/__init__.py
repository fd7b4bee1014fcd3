"""What becomes of an order after the agent has placed it.

order       an order's state, folded from its events
stages      where a resource is in its life: unsigned, live, held or ended
placing     the event that begins an order
times       when to read the chart for it
observing   the reads, and what they showed
cds_hooks   the orders in a CDS service's answer
feedback    what the EHR says that a clinician did with them
candidates  which resources could be the order that followed a suggestion or a tool call
matching    which of those it is
edits       how an order's meaning differs from what the agent meant
progress    how each new version changes the outcome, and what the figures count
concerns    what calls for a finding, and what resolves one
deciding    all of those together, for one patient's orders of a type
"""
