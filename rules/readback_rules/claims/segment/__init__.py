"""Takes a text apart into entries: lines, list items and table rows, each with the headings that it stands under."""
