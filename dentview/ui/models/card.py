"""Shows a model's card, which anyone may have written."""

from PySide6.QtGui import QTextCursor, QTextDocument
from PySide6.QtWidgets import QTextBrowser

_Feature = QTextDocument.MarkdownFeature


class CardView(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Model card")

    def show_card(self, markdown: str) -> None:
        # Without "![" there is no picture, which Qt would look for on the disk even if loadResource gave nothing.
        self.document().setMarkdown(
            markdown.replace("![", "! ["), _Feature.MarkdownDialectGitHub | _Feature.MarkdownNoHTML
        )
        self.moveCursor(QTextCursor.MoveOperation.Start)
