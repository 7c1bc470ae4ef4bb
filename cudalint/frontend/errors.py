"""The one error that the front end raises."""


class ParseError(Exception):
    """The file cannot be analysed. The message says why."""
