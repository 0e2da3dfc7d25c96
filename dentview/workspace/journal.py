"""What people entered about an image or a visit, with a history that is only appended to."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from dentview.domain.patients import User
from dentview.workspace.database import Database, decoding, now
from dentview.workspace.encoding import decode_entry, encode_entry


@dataclass(frozen=True)
class Event:
    action: str
    author: str
    role: str
    at: datetime
    keys: frozenset[str]  # of the entries that it changed


class Journal:
    def __init__(self, database: Database) -> None:
        self._database = database

    @decoding()
    def entries(self, subject: str) -> dict[str, Any]:
        rows = self._database.rows("SELECT key, value FROM entries WHERE subject = ? ORDER BY rowid", subject)
        return {key: decode_entry(json.loads(value)) for key, value in rows}

    def record(self, subject: str, action: str, changes: Mapping[str, Any], user: User | None) -> None:
        """A value of None removes its entry."""
        encoded = {key: encode_entry(value) for key, value in changes.items()}
        upsert = "INSERT INTO entries VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET value = excluded.value"
        with self._database.transaction():
            for key, value in encoded.items():
                if value is None:
                    self._database.write("DELETE FROM entries WHERE subject = ? AND key = ?", subject, key)
                else:
                    self._database.write(upsert, subject, key, json.dumps(value))
            author = (user.name, user.role) if user else ("", "")
            statement = "INSERT INTO history VALUES (NULL, ?, ?, ?, ?, ?, ?)"
            self._database.write(statement, subject, action, json.dumps(encoded), *author, now())

    @decoding()
    def history(self, subject: str) -> list[Event]:
        query = """SELECT action, author, role, at, (SELECT json_group_array(key) FROM json_each(changes))
            FROM history WHERE subject = ? ORDER BY id"""
        return [
            Event(action, author, role, datetime.fromisoformat(at).astimezone(), frozenset(json.loads(keys)))
            for action, author, role, at, keys in self._database.rows(query, subject)
        ]

    def last_authors(self, subject: str) -> dict[str, str]:
        """Who last changed each entry."""
        query = """SELECT change.key, author FROM history, json_each(changes) AS change
            WHERE subject = ? ORDER BY history.id"""
        return dict(self._database.rows(query, subject))

    def sign(self, visit: int, snapshot: Mapping[str, Any]) -> None:
        self._database.write("INSERT INTO signatures VALUES (NULL, ?, ?)", visit, json.dumps(snapshot))

    @decoding()
    def signatures(self, visit: int) -> list[dict[str, Any]]:
        rows = self._database.rows("SELECT snapshot FROM signatures WHERE visit = ? ORDER BY id", visit)
        return [json.loads(snapshot) for (snapshot,) in rows]
