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
