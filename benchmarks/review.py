"""A simulated reviewer on news, and the review page's times on a large synthetic project.

The reviewer answers from truth.csv, through the same calls as the page. Faces that it does not
annotate are passed over at no cost, in either order. Random order draws from the queue's faces.
"""

import argparse
import runpy
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.review_times import print_times
from benchmarks.synthetic import make_project
from mildml import name_photos
from mildml.pipeline.naming import name_everything
from mildml.pipeline.reviewing.answers import Answer
from mildml.pipeline.reviewing.review import Review
from mildml.store.exports import results
from mildml.store.project import Project
from mildml.store.review.answers import standing_of
from mildml.store.review.faces import names_in_photo


class Tally(NamedTuple):
    """Of the annotated faces."""

    named: int
    named_right: int
    confirmed: int


def read_truth(project, news):
    """The true caption name, or "", by face id, paired as the data set's own scorer does."""
    scorer = runpy.run_path(news / "score.py")
    faces = [{"photo": f.path, "id": f.face_id, **f.box._asdict()} for f in results(project)]
    pairs = scorer["pair_up"](scorer["read"](news / "truth.csv"), faces)
    return {face["id"]: name for name, face in pairs if face}


def tally(project, truth):
    rows = project.db.execute(
        "SELECT id, caption_name, status FROM face WHERE status IN ('named', 'confirmed')"
    ).fetchall()
    named = [truth[id] == name for id, name, status in rows if id in truth and status == "named"]
    return Tally(len(named), sum(named), sum(status == "confirmed" for *_, status in rows))


def true_answer(project, face, name):
    listed = names_in_photo(project, standing_of(project, [face])[face].photo_id)
    person = next((entry.person for entry in listed if entry.name == name), None)
    return Answer("confirm" if person else "nobody", {face: ""}, person)


def simulate(project, truth, answers, seed=None):
    """The tally at the start and after each answer. With a seed, the order is random."""
    review, random = Review(project), np.random.default_rng(seed)
    unannotated = {face.face_id for face in results(project)} - truth.keys()
    tallies = [tally(project, truth)]
    for _ in range(answers):
        if seed is None:
            face = review.next_question(project, unannotated)
        else:
            left = review.questions.ranked(len(review.questions), but=unannotated)
            face = left and int(random.choice(sorted(left)))
        if not face:
            break
        review.answer(project, true_answer(project, face, truth[face]))
        review.spread(project)
        tallies.append(tally(project, truth))
    return np.array(tallies)


def gains(tallies):
    """Right names gained: on faces that nobody looked at, and with the answered ones too."""
    _, right, confirmed = (tallies - tallies[0]).T
    return {"Faces nobody looked at": right, "With the answered faces": right + confirmed}


def answers_for(gain, curve):
    """How many answers it takes to get there and stay there."""
    return int(np.flatnonzero(curve < gain).max(initial=-1)) + 1


def print_answers(queue, random):
    print("| right names gained | gain | answers, random order | answers, queue | ratio |")
    print("| --- | --- | --- | --- | --- |")
    for measure, curve in gains(queue).items():
        mean = np.mean([gains(run)[measure] for run in random], axis=0)
        for answers in (len(mean) - 1) // 2, len(mean) - 1:
            needed = answers_for(mean[answers], curve)
            cells = f"{mean[answers]:.0f} | {answers} | {needed} | {needed / answers:.2f}"
            print(f"| {measure} | {cells} |")


def print_precision(moments):
    print("\n| `named` faces | number | right |\n| --- | --- | --- |")
    for moment, (named, right, _) in moments.items():
        print(f"| {moment} | {named} | {right / named:.2%} |")


def plot(queue, random, path):
    from matplotlib.figure import Figure

    figure = Figure((8.5, 3.4), layout="constrained")
    for axes, (measure, curve) in zip(figure.subplots(1, 2), gains(queue).items(), strict=True):
        axes.plot(curve, color="#3f51c4", linewidth=2, label="The queue")
        for number, run in enumerate(random):
            label = None if number else f"Random order, {len(random)} seeds"
            axes.plot(gains(run)[measure], color="#9097a6", linewidth=1.2, label=label)
        axes.set(title=measure, xlabel="Answers", ylabel="Right names gained")
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False)
    figure.savefig(path, dpi=130)


def review_news(named, news, scratch, options):
    def run(seed):
        with Project(shutil.copytree(named, scratch / f"order-{seed}")) as project:
            return simulate(project, read_truth(project, news), options.answers, seed)

    queue, random = run(None), [run(seed) for seed in range(options.seeds)]
    with Project(scratch / "order-None") as project:
        truth, local = read_truth(project, news), list(results(project))
        name_everything(project)
        whole, renamed = list(results(project)), tally(project, truth)
    print_answers(queue, random)
    after = f"After {len(queue) - 1} answers"
    print_precision({"At the start": queue[0], after: queue[-1], "Then all named afresh": renamed})
    same = [(a.person, a.status) == (b.person, b.status) for a, b in zip(local, whole, strict=True)]
    print(f"\nNaming all afresh leaves {np.mean(same):.1%} of faces their person and status.\n")
    if options.plot:
        plot(queue, random, options.plot)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--models", type=Path, default=Path(".models"))
    parser.add_argument("--only", choices=["answers", "times"])
    parser.add_argument("--news-project", type=Path, help="news, named already; it is copied")
    parser.add_argument("--large-project", type=Path, help="from make_project; it is copied")
    parser.add_argument("--answers", type=int, default=200)
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--plot", type=Path, help="where to save the curves, as PNG")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch, news = Path(folder), options.shared / "news"
        if options.only != "times":
            named = options.news_project or scratch / "news"
            if not options.news_project:
                captions = news / "captions.csv"
                name_photos(
                    news / "photos", captions=captions, project=named, models=options.models
                )
            review_news(named, news, scratch, options)
        if options.only != "answers":
            large = options.large_project or make_project(scratch / "large")
            print_times(shutil.copytree(large, scratch / "timed"))


if __name__ == "__main__":
    main()
