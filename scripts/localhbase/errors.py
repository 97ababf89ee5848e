"""The one exception that this package raises."""


class LocalHBaseError(Exception):
    """A failure whose message is fit to show without a traceback."""
