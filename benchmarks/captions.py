"""Reading captions: accuracy and speed of the rules, and of a model beside them."""

import argparse
import csv
import json
import re
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from mildml.captions import (
    Mention,
    cell_people,
    file_name_people,
    find_names,
    find_names_in,
    folder_name_people,
)
from mildml.captions.names.grades import FAINT
from mildml.position import Position

EXAMPLES = Path(__file__).parents[1] / "tests" / "captions"
MODEL_SAMPLE = 300
HIGH_CERTAINTY = 0.7
START_UP = """
import time
start = time.perf_counter()
from mildml import find_names
find_names("Ann Lee in Paris")
print(time.perf_counter() - start)
"""
Reader = Callable[[list[str]], list[list[Mention]]]


@dataclass(frozen=True)
class Example:
    kind: str
    caption: str
    people: list[str]  # as `describe` writes them


def read_examples(path: Path) -> list[Example]:
    with path.open(encoding="utf-8", newline="") as file:
        return [
            Example(kind, caption.replace("\\n", "\n"), people.split("; ") if people else [])
            for kind, caption, people in csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        ][1:]


def describe(mention: Mention) -> str:
    """The name, then any position: L and R count from the sides, r is the row, C the centre and
    X not pictured, as in "Ann Lee<L0R2r-1>"."""
    position = mention.position or Position()
    counts = zip("LRr", (position.from_left, position.from_right, position.row), strict=True)
    code = "".join(f"{letter}{count}" for letter, count in counts if count is not None)
    code = "C" * position.centre + code + "X" * (not position.pictured)
    return f"{mention.name}<{code}>" if code else mention.name


def read_shoebox(example: Example) -> list[Mention]:
    """The people whom a caption, a cell, a file name or a folder name is enough to name."""
    readers = {"cell": cell_people, "file": file_name_people, "folder": folder_name_people}
    people = readers.get(example.kind, find_names)(example.caption)
    return [person for person in people if person.certainty > FAINT]


def share(part: int, whole: int) -> str:
    return f"{100 * part / whole:.1f}% of {whole:,}"


def recall(read: Reader, rows: list[dict]) -> str:
    """A marked person is found when a returned name contains the mark's last word."""
    found = [
        any(mark.split()[-1] in mention.name for mention in mentions)
        for row, mentions in zip(rows, read([row["caption"] for row in rows]), strict=True)
        for mark in row["marked"]
    ]
    return share(sum(found), len(found))


def score_examples(found: list[list[Mention]], examples: list[Example]) -> dict[str, str]:
    right, sure, placed = [], [], []
    for example, mentions in zip(examples, found, strict=True):
        names = [re.sub("<.*", "", person) for person in example.people]
        right += [mention.name in names for mention in mentions]
        sure += [m.name in names for m in mentions if m.certainty >= HIGH_CERTAINTY]
        described = set(map(describe, mentions))
        placed += [person in described for person in example.people if "<" in person]
    return {
        "precision": share(sum(right), len(right)),
        f"precision at certainty {HIGH_CERTAINTY} and over": share(sum(sure), len(sure)),
        "recall": share(sum(right), sum(len(example.people) for example in examples)),
        "stated positions read exactly": share(sum(placed), len(placed)),
    }


def speed(read: Reader, captions: list[str]) -> str:
    start = time.perf_counter()
    read(captions)
    return f"{len(captions) / (time.perf_counter() - start):,.0f}"


def measure(read: Reader, wikipedia: list[dict], whole: bool) -> dict[str, str]:
    examples = read_examples(EXAMPLES / "latest.tsv")
    found = read([example.caption for example in examples])
    scores = {f"latest batch: {k}": v for k, v in score_examples(found, examples).items()}
    # The rules were developed on the even lines.
    held_out = wikipedia[1::2]
    scores["Wikipedia recall: sample of the held-out half"] = recall(read, held_out[:MODEL_SAMPLE])
    timed = [row["caption"] for row in wikipedia[:: 2 if whole else 30]]
    scores["captions a second: Wikipedia"] = speed(read, timed)
    wire = [e.caption for e in read_examples(EXAMPLES / "examples.tsv") if e.kind == "wire"]
    scores["captions a second: wire"] = speed(read, wire * 10 if whole else wire[:32])
    if whole:
        shoebox = read_examples(EXAMPLES / "shoebox.tsv")
        found = list(map(read_shoebox, shoebox))
        scores |= {f"shoebox: {k}": v for k, v in score_examples(found, shoebox).items()}
        scores["Wikipedia recall: development half"] = recall(read, wikipedia[::2])
        scores["Wikipedia recall: held-out half"] = recall(read, held_out)
        seconds = float(subprocess.check_output([sys.executable, "-c", START_UP]))
        scores["seconds to the first caption"] = f"{seconds:.2f}"
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--model", help="also measure this model, such as dslim/bert-base-NER")
    arguments = parser.parse_args()
    lines = (arguments.shared / "captions" / "wikipedia.jsonl").read_text(encoding="utf-8")
    wikipedia = [json.loads(line) for line in lines.splitlines()]

    columns = {"rules": measure(find_names_in, wikipedia, whole=True)}
    if arguments.model:
        read = partial(find_names_in, model=arguments.model)
        columns[arguments.model] = measure(read, wikipedia, whole=False)
    print("| |", " | ".join(columns), "|")
    print("| --- " * (len(columns) + 1) + "|")
    for figure in columns["rules"]:
        print("|", figure, "|", " | ".join(c.get(figure, "") for c in columns.values()), "|")


if __name__ == "__main__":
    main()
