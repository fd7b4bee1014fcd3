"""Text for people: the standalone HTML reports, and the words and styles that they share with the console."""
