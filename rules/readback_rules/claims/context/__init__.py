"""What a sentence says of each thing that it names: that it was done, is planned, failed, or none of these.

This is the ConText algorithm (Harkema and others, 2009): a rule's trigger words act in a direction, within a scope.
The rules are data, in `data/context.toml`, whose head explains them.
"""
