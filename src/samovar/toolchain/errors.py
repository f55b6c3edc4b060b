"""The one exception that the commands turn into a message."""


class SetupError(Exception):
    """Something that samovar needs is missing or wrong. The text names the cause, and is shown without a traceback."""
