"""The `mildml` command. Each subcommand imports what it needs only when it runs."""

import gc
import io
import os
import sqlite3
import sys
from collections.abc import Sequence

import click

from mildml.cli import (
    demo,
    experiments,
    export,
    history,
    name,
    people,
    review,
    search,
    undo,
    verify,
)
from mildml.errors import MildMLError

_FAILED, _INTERRUPTED = 1, 130
# At Python's default of 700, a large project's records are searched for cycles again and again.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


@click.group(
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="""\b
Examples:
  mildml demo
  mildml name ~/Pictures
  mildml review
  mildml export""",
)
@click.version_option(package_name="mildml", message="mildml %(version)s")
def mildml() -> None:
    """Name the faces in captioned photos, without labelling one."""


for _module in (demo, name, review, export, search, verify, people, history, undo, experiments):
    mildml.add_command(_module.command, _module.__name__.rpartition(".")[2])


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and turn whatever a user can mend into one line and an exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Windows gives a redirected output a code page, in which most names cannot be written.
        sys.stdout.reconfigure(encoding="utf-8")
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        return int(mildml.main(arguments, "mildml", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except click.ClickException as error:
        return _fail(f"{error.format_message()} See --help.", error.exit_code)
    except (click.Abort, KeyboardInterrupt):
        return _fail("Interrupted. The same command goes on from here.", _INTERRUPTED)
    except MildMLError as error:
        return _fail(str(error))
    except sqlite3.Error as error:
        return _fail(
            f"The project's database cannot be used: {error}. "
            "Check that its folder is writable and that the disk has room."
        )
    except OSError as error:
        where = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        return _fail(f"{where}{error.strerror or error}.")
    except MemoryError:
        return _fail("Out of memory. Close other programs, or lower --jobs.")


def _fail(message: str, code: int = _FAILED) -> int:
    print("mildml:", *message.split(), file=sys.stderr)
    return code
