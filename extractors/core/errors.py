"""The root exception."""


class GeoError(Exception):
    """A failure the user can mend. The message is one line that names the cause and the remedy."""
