"""Versions of a reading that travel between workspaces, and how one is laid over another."""

import json
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

from dentview.domain.marks import Label, Mark, having
from dentview.domain.mounts import SLOTS
from dentview.domain.orientation import Orientation
from dentview.domain.patients import Role, User
from dentview.domain.readings import ModelReading
from dentview.domain.revisions import carry_over, revise
from dentview.domain.scale import Scale
from dentview.exchange.dicom.reading import SharedReading, Trail, digest, encode_model, fingerprint
from dentview.services.document import NO_SLOT, ORIENTATION, SCALE, SLOT, THRESHOLD, Document, stored_document
from dentview.workspace.database import now
from dentview.workspace.encoding import encode_entry
from dentview.workspace.images import ImageRecord
from dentview.workspace.store import Workspace

ACTION = "Take in a reading"


@dataclass(frozen=True)
class Merged:
    before: dict[str, Any]  # the entries that were overwritten
    conflicts: int


def recall(workspace: Workspace, key: str) -> dict[str, Any]:
    """What is remembered of an image's exchanges: hashes and technical facts, no names."""
    known = workspace.setting(f"shared:{key}", {})
    added = [at for (at,) in workspace.database.rows("SELECT added_at FROM images WHERE key = ?", key)]
    # An image that was erased and has come back starts afresh.
    return dict(known) if known.get("added") == added else {"added": added}


def remember(workspace: Workspace, key: str, **facts: Any) -> None:
    known = recall(workspace, key)
    if not workspace.database.refusal and known | facts != known:
        workspace.set_setting(f"shared:{key}", known | facts)


def outgoing(workspace: Workspace, document: Document, image_uid: str) -> SharedReading:
    """It keeps its version until something changes, wherever that version came from."""
    key, state, facts = document.subject, _state(document.reading, document.entries), document.record.facts
    known = recall(workspace, key)
    if known.get("state") != state:
        version = digest([state, known.get("version")])
        known |= {"state": state, "version": version, "at": now(), "seen": [*known.get("seen", ()), version]}
        remember(workspace, key, **known)
    entries, size = _shared(document.entries), (facts.width, facts.height)
    trails = _trails(workspace, document)
    return SharedReading(known["version"], known["at"], image_uid, key, size, document.reading, entries, trails)


def take_reading(workspace: Workspace, record: ImageRecord, theirs: SharedReading) -> Merged | None:
    """None for a version that is known. Where both sides changed one thing, this workspace's change stays."""
    if theirs.size != (record.facts.width, record.facts.height):
        raise ValueError("its reading was made on an image of another size")
    with workspace.database.transaction():
        seen = recall(workspace, record.key).get("seen", [])
        if theirs.version in seen:
            return None
        ours = stored_document(workspace, record)
        adopt = theirs.model is not None and not (ours.revisions and ours.reading and not _related(ours, theirs))
        if ours.revisions or not adopt:
            theirs = _with_our_teeth(theirs, ours)
        if adopt and theirs.model and encode_model(theirs.model) != encode_model(ours.reading):
            workspace.images.add_reading(record.key, theirs.model)
        changes, conflicts = _entry_changes(theirs, ours, _trails(workspace, ours))
        by_author: dict[User | None, dict[str, Any]] = defaultdict(dict)
        for key, value in changes.items():
            by_author[theirs.trails[key].author][key] = value
        for author, values in by_author.items():
            workspace.journal.record(record.key, ACTION, values, author)
        merged = stored_document(workspace, record)
        remember(workspace, record.key, seen=[*seen, theirs.version])
        if (state := _state(merged.reading, merged.entries)) == _state(theirs.model, theirs.entries):
            remember(workspace, record.key, state=state, version=theirs.version, at=theirs.made_at)
    return Merged({key: ours.entries.get(key) for key in changes} if ours.marks else {}, conflicts)


def _shared(entries: dict[str, Any]) -> dict[str, Any]:
    def is_sound(key: str, value: Any) -> bool:
        checks = {
            ORIENTATION: lambda: isinstance(value, Orientation) and value.turns in range(4),
            SCALE: lambda: isinstance(value, Scale),
            SLOT: lambda: value in (*SLOTS, NO_SLOT),
            THRESHOLD: lambda: isinstance(value, float | int) and 0 <= value <= 1,
        }
        return checks[key]() if key in checks else isinstance(value, Mark) and value.id == key

    return {key: value for key, value in entries.items() if is_sound(key, value)}


def _state(model: ModelReading | None, entries: dict[str, Any]) -> str:
    return digest([encode_model(model), {key: encode_entry(value) for key, value in _shared(entries).items()}])


def _trails(workspace: Workspace, document: Document) -> dict[str, Trail]:
    prints = defaultdict(set, {key: {fingerprint(encode_entry(value))} for key, value in document.entries.items()})
    authors = {}
    query = "SELECT changes, author, role FROM history WHERE subject = ? ORDER BY id"
    for changes, author, role in workspace.database.rows(query, document.subject):
        for key, encoded in json.loads(changes).items():
            prints[key].add(fingerprint(encoded))
            authors[key] = User(author, Role(role)) if role else None
    return {key: Trail(frozenset(values), authors.get(key)) for key, values in prints.items()}


def _entry_changes(theirs: SharedReading, ours: Document, trails: dict[str, Trail]) -> tuple[dict[str, Any], int]:
    """Their value is taken if it grew out of ours."""
    entries, changes, conflicts = _shared(theirs.entries), {}, 0
    for key in dict.fromkeys((*entries, *theirs.trails)):
        new, old = (fingerprint(encode_entry(values.get(key))) for values in (entries, ours.entries))
        if new == old:
            continue
        if key not in trails or old in theirs.trails[key].fingerprints:
            changes[key] = entries.get(key)
        elif new not in trails[key].fingerprints:
            conflicts += 1
    return changes, conflicts


def _related(ours: Document, theirs: SharedReading) -> bool:
    """Whether both models' readings descend from one run."""
    ids = [{mark.id for mark in model.marks} if model else set() for model in (ours.reading, theirs.model)]
    return bool(ids[0] & ids[1])


def _with_our_teeth(theirs: SharedReading, ours: Document) -> SharedReading:
    """Two stations that each found the same tooth gave it different ids."""
    revisions = [value for value in theirs.entries.values() if isinstance(value, Mark)]
    their_teeth = having(revise(theirs.model.marks if theirs.model else (), revisions), Label.TOOTH)
    our_teeth = having(ours.marks, Label.TOOTH)
    common = {tooth.id for tooth in their_teeth} & {tooth.id for tooth in our_teeth}
    fresh, earlier = ([tooth for tooth in teeth if tooth.id not in common] for teeth in (their_teeth, our_teeth))
    ids = {old.id: new.id for old, new in zip(fresh, carry_over(fresh, earlier), strict=False)}

    def renamed(value: Any) -> Any:
        if not isinstance(value, Mark):
            return value
        return replace(value, id=ids.get(value.id, value.id), tooth_id=ids.get(value.tooth_id or "", value.tooth_id))

    return replace(
        theirs,
        model=theirs.model and replace(theirs.model, marks=tuple(map(renamed, theirs.model.marks))),
        entries={ids.get(key, key): renamed(value) for key, value in theirs.entries.items()},
        trails={ids.get(key, key): trail for key, trail in theirs.trails.items()},
    )
