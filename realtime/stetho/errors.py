"""The errors that users can put right. Commands show them as one line, with no traceback."""


class StethoError(Exception):
    """Something is wrong with an input, a device or a setting. The message says what to do."""


class InvalidValueError(StethoError, ValueError):
    """An argument is outside what stetho accepts."""


class ChoiceError(StethoError):
    """The command line must say more, or something else. Commands exit with 2, as for any usage error."""
