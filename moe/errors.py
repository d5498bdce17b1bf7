"""The error that users see for their own mistakes."""


class MoeError(Exception):
    """A problem that the user can mend. The message names the file, row or key, and what to do."""
