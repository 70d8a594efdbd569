"""What each part of the namer is worth: its figures with that part switched off.

Usage: python -m benchmarks.naming_parts SFACE_PROJECT [--shared DIR]

The prior that ships is used throughout. It is not fitted again without the part, and it has seen
the news photos, so compare the rows only with each other.
"""

import argparse
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy.sparse import eye_array

from benchmarks.naming import FIGURES, score_families, score_whole
from fitting.news import News
from mildml.naming.model.comparison import Match
from mildml.naming.network import load_prior

MODEL = "mildml.naming.model"


def _names_as_found(listed, of_face):
    n_labels = len(listed.captions.pairs.labels)
    return eye_array(max(of_face.max() + 1, n_labels), n_labels, format="csr")


def _no_layout(layout, network, span):
    return np.tile(np.float32([2, 1, 0, 0, 0]), (span.stop - span.start, 1))


def _by_mean_alone(match):
    return np.log(match.known * np.exp(match.by_mean) + 1 - match.known)


SWITCHES = {
    "nothing": nullcontext(),
    "the layout's network": patch("mildml.naming.photo.layout.Layout.terms", _no_layout),
    "the collection's habits": patch(f"{MODEL}.persons.learn_habits", lambda listed, _: listed),
    "grouping by looks first": patch(f"{MODEL}.persons.MERGES", 0),
    "rounds among listed names": patch(f"{MODEL}.listed.ROUNDS", 0),
    "comparing with single faces": patch.object(Match, "log_ratio", property(_by_mean_alone)),
    "allowing for relatives": patch(f"{MODEL}.likeness.KIN_FACES", 0),
    "finding copies": patch(f"{MODEL}.copies.LEAST_COSINE", 2),
    "counting missed and absent names": patch.multiple(f"{MODEL}.swaps", MISSED=0, ABSENT=0),
    "doubt about exchanged names": patch(f"{MODEL}.candidates.name_posterior", _names_as_found),
    "calibration": patch("mildml.naming.assign.calibrate", lambda found, _: found.swapped),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    arguments = parser.parse_args()
    news, families = (
        News(arguments.project, arguments.shared / "news"),
        arguments.shared / "families",
    )
    print("Each cell is f1; sure precision / recall.\n")
    print("| switched off | news | families | a third captioned |\n" + "| --- " * 4 + "|")
    for part, switch in SWITCHES.items():
        with switch:
            rows = [score_whole(news, [(list(range(8)), load_prior())])]
            rows += [score_families(families, column)["albums"] for column in ("all", "third")]
        cells = ("{:.1f}; {:.1f} / {:.1f} |".format(*map(row.get, FIGURES)) for row in rows)
        print(f"| {part} |", *cells, flush=True)


if __name__ == "__main__":
    main()
