"""Picks the command. Only its own module is imported, so each starts as fast as it can."""

import argparse
import importlib
import io
import sys
import warnings
from collections.abc import Sequence

from dentview.domain.errors import DentviewError

# Each has a module of its name with add_arguments(parser) and run(options).
_COMMANDS = {
    "info": "print an image's size, scale and coded teeth",
    "render": "write an image as it is displayed",
    "analyze": "analyse images and write annotations.xml, findings.csv and findings.json",
    "upscale": "enlarge images",
    "evaluate": "score a model or marks against others, or score the upscalers",
    "import": "file images and annotations in the workspace",
    "export": "write images and marks in other formats",
    "pacs": "search, retrieve from and send to a PACS",
    "report": "write a visit's report as a PDF",
    "study": "analyse a reader study",
    "train": "train a network",
    "doctor": "check the device, decoders, networks, workspace and Qt",
}


def _parser(name: str) -> argparse.ArgumentParser:
    if purpose := _COMMANDS.get(name):
        return argparse.ArgumentParser(f"dentview {name}", description=f"{purpose[0].upper()}{purpose[1:]}.")
    commands = "\n".join(f"  {name:9}{purpose}" for name, purpose in _COMMANDS.items())
    return argparse.ArgumentParser(
        "dentview",
        description="View, measure and annotate dental images. Without a command, the window opens.",
        epilog=f"commands, each with its own --help:\n{commands}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    name = arguments.pop(0) if arguments and arguments[0] in _COMMANDS else "window"
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may have letters that the terminal's encoding lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.filterwarnings("ignore", module="pydicom|PIL")  # they quote headers, names included
    try:
        command = importlib.import_module(f"dentview.cli.{'filing' if name == 'import' else name}")
        command.add_arguments(parser := _parser(name))
        return int(command.run(parser.parse_args(arguments)))
    except DentviewError as error:
        print(error, file=sys.stderr)
    except BrokenPipeError:  # as when the output is piped into head
        return 0
    except OSError as error:
        print(f"{error.filename or 'A file'} cannot be used: {str(error.strerror).lower()}.", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 1
