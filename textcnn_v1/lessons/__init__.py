"""Lessons on graph mode. Each is a runnable file, and the one source of its page and notebook."""
