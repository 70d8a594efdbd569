"""Fit the prior that ships with the namer, and write it into the package.

Usage: python -m fitting SFACE_PROJECT SIFT_PROJECT [--shared DIR]

Each project is made by `mildml name ../shared/news/photos --captions ../shared/news/captions.csv`
with that `--features`. Run this after changing a feature, or the model that the features describe.
"""

import argparse
from pathlib import Path

from fitting.lessons import Lessons
from fitting.news import News
from fitting.prior import fit_prior
from mildml.naming.network import PRIOR_FILE

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("projects", type=Path, nargs=2)
parser.add_argument("--shared", type=Path, default=Path("../shared"))
arguments = parser.parse_args()
sface, sift = (News(project, arguments.shared / "news") for project in arguments.projects)
fit_prior(Lessons(sface, sift)).save(PRIOR_FILE)
