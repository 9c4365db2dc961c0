"""The one exception that users are meant to see."""


class TextCNNError(ValueError):
    """A problem that the user can fix. The message says what it is and how."""
