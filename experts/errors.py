"""The error for an expert that cannot be built or loaded."""


class ExpertError(Exception):
    """The message says what is missing and what to do."""
