"""The kinds of file that hold texts and labels. `readers.py` chooses among them."""
