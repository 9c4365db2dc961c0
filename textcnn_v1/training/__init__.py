"""Training: the session, the loop around it, and runs that can be resumed."""
