"""One window for each workspace. A second launch hands its request to the first."""

import hashlib
import secrets
import time
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QDir, QLockFile, QObject, Signal
from PySide6.QtNetwork import QLocalServer, QLocalSocket

from dentview.domain.errors import DentviewError
from dentview.services.launching import Request
from dentview.services.locations import own_folder

PATIENCE_SECONDS = 5


class Instance(QObject):
    requested = Signal(object)

    def __init__(self, workspace: Path) -> None:
        super().__init__()
        digest = hashlib.sha256(bytes(workspace.resolve())).hexdigest()[:16]
        # A folder of this user's alone, so that nobody else can pose as the window and be sent a name.
        private = own_folder()
        QDir().mkpath(str(private))
        self._lock, self._address_file = QLockFile(str(private / f"{digest}.lock")), private / f"{digest}.address"
        self._lock.setStaleLockTime(0)
        self._server = QLocalServer(self)
        self._server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
        self._server.newConnection.connect(self._accept)

    def claim(self) -> bool:
        """False if another window has this workspace."""
        if not self._lock.tryLock(0):
            return self._lock.error() != QLockFile.LockError.LockFailedError
        name = f"dentview-{secrets.token_hex(8)}"
        with suppress(OSError):  # on a full disk, later launches say that the window does not answer
            self._server.listen(name)
            self._address_file.write_text(name)
        return True

    def release(self) -> None:
        self._server.close()
        self._lock.unlock()

    def forward(self, request: Request) -> None:
        socket, deadline = QLocalSocket(), time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:  # the other window may still be starting
            socket.connectToServer(self._address_file.read_text() if self._address_file.exists() else "")
            if socket.waitForConnected(200):
                socket.write(request.to_json().encode() + b"\n")
                socket.flush()
                if socket.waitForReadyRead(1000 * PATIENCE_SECONDS):
                    return
            socket.abort()
            time.sleep(0.1)
        raise DentviewError("Another dentview has this workspace open and does not answer.")

    def _accept(self) -> None:
        socket = self._server.nextPendingConnection()

        def read() -> None:
            if socket.canReadLine():
                request = Request.from_json(socket.readLine().toStdString())
                socket.write(b"\n")
                socket.flush()
                self.requested.emit(request)

        socket.readyRead.connect(read)
        socket.disconnected.connect(socket.deleteLater)
        read()
