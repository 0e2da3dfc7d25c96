"""The one kind of error that is shown to users."""


class DentviewError(Exception):
    """A failure whose message is a plain sentence for the user."""
