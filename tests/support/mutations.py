"""Seeded damage to files, and the rule that it must meet: a result or a DentviewError.

DENTVIEW_FUZZ=10 tries ten times as many inputs. A hang is ended by pytest's faulthandler_timeout.
"""

import copy
import io
import json
import os
import random
import re
import shutil
import sqlite3
import sys
import traceback
import zipfile
from contextlib import closing

import pydicom
from pydicom.dataelem import RawDataElement

from dentview.domain.errors import DentviewError

TIMES = int(os.environ.get("DENTVIEW_FUZZ", "1"))
WORDS = (
    "",
    " ",
    "0",
    "-1",
    "7",
    "1e-320",
    "1e308",
    "9" * 30,
    "nan",
    "inf",
    "1,5",
    "²",
    "٣",
    "\0",
    "齿",
    "../x",
    '"',
    "[",
)
VALUES = (*WORDS, "\ud800", None, True, 0, -1, 7, 2**31, 10**30, 0.5, 1e-320, 1e308, float("nan"), [], [[]], {}, [0, 0])


def fuzz(count, sample, mutate, read):
    """`read` gets bytes. It must take the sample, or no later stage of it would be tried."""
    read(sample)
    refused, crashes = 0, {}
    for seed in range(count * TIMES):
        damaged = mutate(sample, random.Random(seed))
        try:
            read(damaged)
        except DentviewError:
            refused += 1
        except Exception as error:
            *_, place = (
                at
                for at in traceback.extract_tb(error.__traceback__)
                if not at.filename.startswith((sys.prefix, sys.base_prefix))
            )
            crashes.setdefault(
                f"{type(error).__name__} at {place.filename}:{place.lineno}", f"seed {seed}: {error}"[:200]
            )
    assert not crashes, "\n".join(f"{where}, {what}" for where, what in crashes.items())
    assert refused, "the damage never reached the parser"


def in_bytes(content, dice):
    start = dice.randrange(dice.choice([len(content), min(len(content), 400)]))
    end = start + dice.choice([1, 1, 2, 4, 40])
    size = len(content[start:end])
    middle = dice.choice([dice.randbytes(size), dice.randbytes(size), b"\xff" * size, bytes(size), b"", content[:end]])
    return content[:start] + middle + content[end:] * (dice.random() > 0.1)


def in_words(content, dice):
    """Swaps a word for a bad one, or for another of the file's own."""
    if dice.random() < 0.15:
        return in_bytes(content, dice)
    for _ in range(dice.choice([1, 1, 3])):
        words = list(re.finditer(rb"[\w.]+", content)) or [re.match(b"", content)]
        chosen = dice.choice(list({word[0]: word for word in dice.sample(words, len(words))}.values()))
        other = dice.choice(WORDS).encode() if dice.random() < 0.7 else dice.choice(words)[0]
        content = content[: chosen.start()] + other + content[chosen.end() :]
    return content


def _places(holder, route=()):
    keys = holder if isinstance(holder, dict) else range(len(holder)) if isinstance(holder, list) else ()
    for key in keys:
        here = (*route, key if isinstance(key, str) and len(key) < 20 else "*")
        yield here, holder, key
        yield from _places(holder[key], here)


def in_json(content, dice):
    """Each kind of place is as likely as another, or long lists of coordinates would get all the damage."""
    if dice.random() < 0.1:
        return in_words(content, dice)
    root = [json.loads(content)]
    places = list(_places(root))
    route = dice.choice(sorted({route for route, _, _ in places}))
    _, holder, key = dice.choice([place for place in places if place[0] == route])
    if holder is not root and dice.random() < 0.15:
        del holder[key]
    else:
        _, theirs, other = dice.choice([place for place in places if place[0] == route or dice.random() < 0.01])
        holder[key] = copy.deepcopy(dice.choice(VALUES) if dice.random() < 0.8 else theirs[other])
    return json.dumps(root[0]).encode()


def _elements(dataset):
    for element in dataset:
        yield dataset, element
        for item in element.value if element.VR == "SQ" else ():
            yield from _elements(item)


def in_dicom(content, dice):
    """An element goes, or gets another value or type."""
    if dice.random() < 0.25:
        return in_bytes(content, dice)
    dataset = pydicom.dcmread(io.BytesIO(content))
    elements = list(_elements(dataset))
    tag = dice.choice(sorted({element.tag for _, element in elements} - {0x00080005}))
    holder, element = dice.choice([pair for pair in elements if pair[1].tag == tag])
    if dice.random() < 0.25:
        del holder[tag]
    elif element.VR == "SQ" and dice.random() < 0.7:
        element.value = dice.choice([[], [pydicom.Dataset()], list(element.value) * 2])
    else:
        kind = dice.choice(["LO", "US", "OB", "FD"]) if element.VR == "SQ" or dice.random() < 0.2 else element.VR[:2]
        value = dice.choice([*WORDS, "1\\2", "\\", "\1\0", "\xff"]).encode()
        value += b" " * (len(value) % 2)
        holder._dict[tag] = RawDataElement(tag, kind, len(value), value, 0, False, True)
    return as_bytes(dataset)


def as_bytes(dataset):
    pydicom.dcmwrite(file := io.BytesIO(), dataset)
    return file.getvalue()


def in_archive(name, mutate):
    """Mostly in one member, under a right checksum."""

    def damaged(content, dice):
        if dice.random() < 0.3:
            return in_bytes(content[::-1], dice)[::-1] if dice.random() < 0.7 else in_bytes(content, dice)
        with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file := io.BytesIO(), "w") as new:
            for member in old.namelist():
                new.writestr(member, mutate(old.read(member), dice) if member == name else old.read(member))
        return file.getvalue()

    return damaged


def in_database(content, dice):
    """Mostly in one cell, since SQLite itself finds most damage to its pages."""
    if dice.random() < 0.2:
        return in_bytes(content, dice)
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
        database.deserialize(content)
        tables = [
            name
            for (name,) in database.execute(
                "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
            )
        ]
        table = dice.choice([name for name in tables if database.execute(f"SELECT 1 FROM {name}").fetchall()])
        rows = database.execute(f"SELECT * FROM {table}")
        (column, *_), old = dice.choice(list(zip(rows.description, dice.choice(rows.fetchall()), strict=True)))
        if isinstance(old, str) and old.startswith(("{", "[")) and dice.random() < 0.9:
            new = in_json(old.encode(), dice).decode(errors="replace")
        else:
            new = dice.choice([*WORDS, b"\xff", 0, -1, 1e308])
        if dice.random() < 0.05:
            database.execute(f"ALTER TABLE {table} RENAME COLUMN {column} TO other")
        elif dice.random() < 0.05:
            database.execute(f"DELETE FROM {table} WHERE {column} = ?", (old,))
        elif column != "id" or table == "exercises":
            database.execute(f"UPDATE OR IGNORE {table} SET {column} = ? WHERE {column} = ?", (new, old))
        return database.serialize()


def written(path, content):
    path.write_bytes(content)
    return path


def fresh_copy(folder):
    shutil.rmtree(target := folder.with_name("copy"), ignore_errors=True)
    return shutil.copytree(folder, target)
