"""The effort of a review, and the review page's times on a large synthetic project.

The simulated reviewer answers until 95% of the nameable faces have a right name: once with the
whole queue, and once with one-face questions alone, from the same naming.
"""

import argparse
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.review_projects import annotated_photos, family_albums
from benchmarks.review_times import print_times
from benchmarks.reviewer import Reviewer
from benchmarks.synthetic import make_project
from mildml.store.project import Project

SETS = ("groups", "families", "news")


def simulate(folder, truth, kind, goal):
    """Counts that can be added up over albums."""
    nameable = sum(map(bool, truth.values()))
    with Project(folder) as project:
        reviewer = Reviewer(project, truth, kind)
        right, wrong = at_first, _ = reviewer.tally()
        while right < goal * nameable:
            if reviewer.answer_one():
                while reviewer.review.is_spreading:
                    reviewer.review.spread(project)
            elif reviewer.review.is_resting:
                break
            else:
                reviewer.review.rest(project)
            right, wrong = reviewer.tally()
    counts = {"nameable": nameable, "at first": at_first, "right": right, "wrong": wrong}
    return Counter(counts, effort=reviewer.effort), reviewer.asked


def print_efforts(name, projects, goal):
    totals = {kind: (Counter(), Counter()) for kind in ("face", None)}
    for folder, truth in projects:
        for kind, sums in totals.items():
            copy = shutil.copytree(folder, f"{folder}-{kind}")
            for total, counts in zip(sums, simulate(copy, truth, kind, goal), strict=True):
                total.update(counts)
    for kind, (counts, asked) in totals.items():
        cells = [
            f"{name}, {'one face' if kind else 'the queue'}",
            f"{counts['nameable']:,}",
            *(f"{counts[key] / counts['nameable']:.1%}" for key in ("at first", "right")),
            f"{counts['wrong']}",
            ", ".join(f"{count} {kind}" for kind, count in asked.most_common()),
            f"{counts['effort']:.0f}",
            f"{counts['effort'] / max(totals['face'][0]['effort'], 1):.2f}",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--models", type=Path, default=Path(".models"))
    parser.add_argument("--only", choices=[*SETS, "times"])
    parser.add_argument("--goal", type=float, default=0.95, help="the share of nameable faces")
    parser.add_argument("--albums", type=int, default=12, help="how many of the family albums")
    parser.add_argument("--photos", type=int, default=800, help="how many of the news photos")
    parser.add_argument("--project", type=Path, help="with --only: its project, which is copied")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch, shared = Path(folder), options.shared
        if sets := [name for name in SETS if options.only in (None, name)]:
            print(
                "| | nameable | right at first | at the end | wrong | questions | effort | ratio |"
            )
            print("| --- " * 8 + "|")
        for name in sets:
            if name == "families":
                projects = family_albums(shared, scratch, options.albums)
            else:
                projects = annotated_photos(
                    shared, name, scratch, options.models, options.photos, options.project
                )
            print_efforts(name, projects, options.goal)
        if options.only in (None, "times"):
            large = options.project or make_project(scratch / "large")
            print_times(shutil.copytree(large, scratch / "timed"))


if __name__ == "__main__":
    main()
