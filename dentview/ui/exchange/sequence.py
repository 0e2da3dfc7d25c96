"""For dialogs that follow one another."""

from PySide6.QtCore import QCoreApplication, QEvent


def clear_last_dialog() -> None:
    """A closed dialog stays the active window for a moment. The next would become its child, and die with it."""
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
