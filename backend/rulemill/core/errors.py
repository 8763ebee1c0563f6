"""The error that users can fix themselves."""


class InputError(ValueError):
    """Bad input. The message names the cause, and is shown as it is, without a traceback."""
