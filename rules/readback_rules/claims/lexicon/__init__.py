"""The words that the claim reader knows. They sharpen it; what it does not know, it reads by sentence structure.

A table has entries between semicolons or on lines of their own. An entry is `terms = spelling, spelling`, or only a
term. Spellings match in any case, in the plural, and in British spelling. A term that is joined by underscores is also
its own spelling, with spaces.
"""
