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
from scipy.sparse import csr_array

from benchmarks.naming import FIGURES, score_families, score_whole
from fitting.news import News
from mildml.naming.network import load_prior

MODEL = "mildml.naming.model"


def _no_layout(layout, network, span):
    return np.tile(np.float32([2, 1, 0, 0, 0]), (span.stop - span.start, 1))


def _no_doubt(found, is_stated):
    return np.zeros_like(is_stated)


def _unrelated(captions):
    return csr_array((len(captions.pairs.labels),) * 2)


SWITCHES = {
    "nothing": nullcontext(),
    "the layout's network": patch("mildml.naming.photo.layout.Layout.terms", _no_layout),
    "the collection's habits": patch(f"{MODEL}.listed.fit_weights", lambda *given: given[-1]),
    "how often faces recur": patch(f"{MODEL}.candidates.learn_returns", lambda listed: listed),
    "more than one short chain": patch(f"{MODEL}.sampling.EFFORTS", [(np.inf, 1, 18)]),
    "allowing for relatives": patch(f"{MODEL}.likeness.KIN_FACES", 0),
    "finding copies": patch(f"{MODEL}.copies.BEYOND_OWN_IN_PLACE", 2),
    "related spellings": patch(f"{MODEL}.sightings._related_labels", _unrelated),
    "doubt about names that never part": patch(f"{MODEL}.ceilings._inseparable", _no_doubt),
    "doubt about an odd look": patch(f"{MODEL}.ceilings._is_odd_look", _no_doubt),
    "calibration": patch("mildml.naming.assign.calibrate", lambda found, _: found.by_all),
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
    print("| switched off | news | albums | a third captioned |")
    print("| --- " * 4 + "|")
    for part, switch in SWITCHES.items():
        with switch:
            rows = [score_whole(news, [(list(range(8)), load_prior())])]
            rows += [score_families(families, column)["albums"] for column in ("all", "third")]
        cells = ("{:.1f}; {:.1f} / {:.1f} |".format(*map(row.get, FIGURES)) for row in rows)
        print(f"| {part} |", *cells, flush=True)


if __name__ == "__main__":
    main()
