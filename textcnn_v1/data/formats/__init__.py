"""From files to a table of text cells, and from its cells to texts and labels."""
