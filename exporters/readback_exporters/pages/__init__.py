"""Pages and sentences for people: the reports that stand alone, and what the console shares with them."""
