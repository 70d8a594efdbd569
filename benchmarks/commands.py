"""Time and memory of the commands, as a user runs them: python -m benchmarks.commands [--keep DIR]

It names the news photos with both kinds of features, and then times each command on that
project, on 20 photos, and on a synthetic project of 100,000 faces.
"""

import argparse
import csv
import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.synthetic import make_project

SECONDS_BETWEEN_SAMPLES = 0.2


def measure(*arguments):
    """Seconds, and the peak of the resident memory of the command and its workers together."""
    start, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "mildml", *map(str, arguments)]
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, stdout=log, stderr=log)
        while True:
            try:
                process.wait(SECONDS_BETWEEN_SAMPLES)
                break
            except subprocess.TimeoutExpired:
                peak = max(peak, resident(psutil.Process(process.pid)))
        if process.returncode:
            log.seek(0)
            sys.exit(log.read().decode())
    return time.perf_counter() - start, peak


def resident(process):
    try:
        return sum(p.memory_info().rss for p in [process, *process.children(recursive=True)])
    except psutil.NoSuchProcess:
        return 0


def report(work, *arguments):
    seconds, peak = measure(*arguments)
    memory = f"{peak / 2**30:.2f} GiB" if peak else ""
    print(f"| {work} | {seconds:.2f} s | {memory} |", flush=True)


def add_photos(news, photos, catalogue, rows):
    photos.mkdir(parents=True, exist_ok=True)
    with catalogue.open("a", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        if not file.tell():
            writer.writerow(["photo", "people"])
        for row in rows:
            name = row["photo"].replace("/", "_")
            shutil.copy(news / "photos" / row["photo"], photos / name)
            writer.writerow([name, row["people"]])


def on_news(news, models, folder):
    name = "name", news / "photos", "--captions", news / "captions.csv", "--models", models
    for features in ("sface", "sift"):
        output = "--project", folder / features, "--csv", folder / f"{features}.csv"
        report(f"`name`, news, `{features}`", *name, "--features", features, *output)
    project = "--project", folder / "sface"
    first, second = sorted((news / "photos").rglob("*.jpg"))[:2]
    report("`name`, news again, nothing changed", *name, *project)
    report("`export --to`, news", "export", "--to", folder / "sidecars", *project)
    report("`export --crops`, news", "export", "--crops", folder / "crops", *project)
    report("`verify`", "verify", first, second, *project)
    report("`--help`", "--help")


def on_twenty(news, models, folder, rows):
    add_photos(news, folder / "twenty", folder / "twenty.csv", rows)
    name = "name", folder / "twenty", "--captions", folder / "twenty.csv", "--models", models
    measure(*name, "--project", folder / "first")  # compiles, if no run has yet
    report("`name`, 20 photos", *name, "--project", folder / "second")


def on_large(news, models, folder, rows):
    project = "--project", make_project(folder / "large")
    photos, catalogue = folder / "large" / "photos", folder / "large" / "captions.csv"
    name = "name", photos, "--captions", catalogue, "--models", models, *project
    report("`name`, 100,000 faces, nothing changed", *name)
    add_photos(news, photos, catalogue, rows)
    report("`name`, 100 photos added to 100,000 faces", *name)
    listed = subprocess.check_output([sys.executable, "-m", "mildml", "people", "--json", *project])
    person, portrait = json.loads(listed)[0]["name"], news / "photos" / rows[0]["photo"]
    report("`people`, 100,000 faces", "people", *project)
    report("`search`, 100,000 faces", "search", person, *project)
    report("`search --like`, 100,000 faces", "search", "--like", portrait, *project)
    report("`export --csv`, 100,000 faces", "export", "--csv", folder / "large.csv", *project)
    report("`people forget`, 100,000 faces", "people", "forget", person, "--yes", *project)


def main():
    parts = "twenty", "news", "large"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--models", type=Path, default=Path(".models"))
    parser.add_argument("--keep", type=Path, help="an empty folder in which to leave the projects")
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    options = parser.parse_args()
    news = options.shared / "news"
    with (news / "captions.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    print("| command | time | peak memory |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        if "twenty" in options.only:
            on_twenty(news, options.models, folder, rows[3000:3020])
        if "news" in options.only:
            on_news(news, options.models, folder)
        if "large" in options.only:
            on_large(news, options.models, folder, rows[4000:4100])


if __name__ == "__main__":
    main()
