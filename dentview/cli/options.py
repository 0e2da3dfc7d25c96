"""Options that several commands have."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path


def add_workspace(parser: ArgumentParser) -> None:
    parser.add_argument("--workspace", type=Path, metavar="DIR", help="use this workspace instead of your own")


def add_models(parser: ArgumentParser) -> None:
    parser.add_argument("--models", type=Path, metavar="DIR", help="use these weights instead of the shipped ones")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError("must be a whole number above 0")
    return int(text)


def whole(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError("must be a whole number from 0")
    return int(text)


def add_mapping(parser: ArgumentParser) -> None:
    example = "read a foreign label as one of dentview's, such as Decay=caries or Arrow=ignore; may be repeated"
    parser.add_argument("--map", action="append", default=[], metavar="THEIRS=OURS", help=example)
