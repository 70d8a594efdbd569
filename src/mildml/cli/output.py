"""Printing results."""

import json
import os
import re
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path

import click

from mildml.store.project import DEFAULT_PROJECT

_EXAMPLES_SHOWN = 10
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def print_json(value: object) -> None:
    click.echo(json.dumps(value, default=str))


def printable(text: object) -> str:
    """Control characters in names and paths never reach the terminal."""
    return _CONTROL.sub("?", str(text))


def print_line(*cells: object) -> None:
    click.echo("\t".join(map(printable, cells)))


def print_examples(heading: str, lines: Sequence[str]) -> None:
    if lines:
        print_line(f"{heading} ({len(lines):,}):")
        for line in lines[:_EXAMPLES_SHOWN]:
            print_line(f"  {line}")
        if len(lines) > _EXAMPLES_SHOWN:
            print_line(f"  and {len(lines) - _EXAMPLES_SHOWN:,} more, which --json lists")


def number_of(count: int, thing: str, things: str | None = None) -> str:
    return f"{count:,} {thing if count == 1 else things or thing + 's'}"


def next_command(name: str, project: Path) -> str:
    words = ["mildml", name] + ([] if project == DEFAULT_PROJECT else ["--project", str(project)])
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
