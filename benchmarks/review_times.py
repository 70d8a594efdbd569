"""How long the review page's requests take, over HTTP to the real command."""

import json
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np
from PIL import Image

from benchmarks.review_projects import add_photo
from mildml.store.project import Project

REPEATS, ANSWERS = 5, 20
SCAN, FACES_IN_SCAN = (6000, 4000), 40


class Visitor:
    def __init__(self, address):
        self.address, self.seconds = address, defaultdict(list)
        self.opener = build_opener(ProxyHandler({}))

    def fetch(self, label, path, data=None):
        start = time.perf_counter()
        with self.opener.open(Request(self.address + path, data)) as response:
            content = response.read()
        self.seconds[label].append(time.perf_counter() - start)
        return content

    def ask(self, label, path, body=None, **parameters):
        data = None if body is None else json.dumps(body).encode()
        return json.loads(self.fetch(label, f"api/{path}?{urlencode(parameters)}", data))

    def browse(self):
        self.ask("Overview", "overview")
        star, second = self.ask("People", "people")["people"][:2]
        self.ask("People, by name", "people", order="name")
        self.ask("People, searched", "people", q=star["name"][:2])
        self.ask("Completing a name", "names", q=star["name"][:2])
        faces = self.ask("The most pictured person", "person", id=star["id"])["faces"]
        self.ask("Unknown groups", "groups")
        self.ask("Proposed merges", "pairs")
        self.ask("Photos, searched", "photos", q=second["name"])
        self.ask("Photos of two people", "photos", person=star["id"], other=second["id"])
        self.ask("Photo", "photo", id=faces[0]["photo_id"])
        self.ask("Spot check", "check", {})
        return faces

    def look(self, faces):
        """At a scan whose faces are these, none of which has a thumbnail yet."""
        self.fetch("A scan's first thumbnail", f"face/{faces[0]}")
        for face in faces[1:]:
            self.fetch("Its other thumbnails", f"face/{face}")
        photo = self.ask(None, "faces", {"faces": faces[:1]})["faces"][0]["photo_id"]
        for size, label in ("preview", "in a list"), ("photo", "whole"), ("full", "zoomed in"):
            self.fetch(f"The scan, {label}", f"{size}/{photo}")

    def confirm(self, label, claims):
        """As the page does: save, fetch the next question, and wait for related faces."""
        start = time.perf_counter()
        answers = [
            {"face": face["id"], "said": face["said"], "action": "confirm", "person": person["id"]}
            for face, person in claims
        ]
        self.ask(f"Saving {label}", "answer", {"answers": answers})
        self.ask("The next question", "question", {})
        self.ask("Completing a name meanwhile", "names", q=claims[0][1]["name"][:2])
        while self.ask(None, "state", wait=1)["is_spreading"]:
            pass
        self.seconds[f"Until {label} has spread"].append(time.perf_counter() - start)

    def review(self):
        for _ in range(ANSWERS):
            question = self.ask(None, "question", {"kind": "face"})["question"]
            self.confirm("an answer", [(question["face"], question["candidates"][0]["person"])])
        for _ in range(REPEATS):
            rows = self.ask(None, "question", {"kind": "people"})["question"]["rows"]
            self.confirm("a grid", [(face, row["person"]) for row in rows for face in row["faces"]])
        self.ask("History", "history")


def add_scans(folder):
    """Grainy JPEGs of 24 megapixels with rows of faces. Returns each one's faces."""
    random = np.random.default_rng(0)
    grain = random.integers(100, 156, (SCAN[1] // 4, SCAN[0] // 4, 3), np.uint8)
    image = Image.fromarray(grain).resize(SCAN, Image.Resampling.BICUBIC)
    boxes = [(300 + 550 * (i % 10), 400 + 800 * (i // 10), 240, 300) for i in range(FACES_IN_SCAN)]
    scans = []
    with Project(folder) as project, project.transaction():
        for number in range(REPEATS):
            image.save(project.root / f"scan-{number}.jpg", quality=90)
            faces = [(box, 0.9, random.standard_normal(128, np.float32)) for box in boxes]
            scans.append(add_photo(project, f"scan-{number}.jpg", SCAN, faces, []))
    return scans


def print_times(project):
    scans = add_scans(project)
    command = [sys.executable, "-m", "mildml", "review", "--project", project, "--no-browser"]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            visitor = Visitor(server.stdout.readline().strip())
            visitor.seconds["Starting"].append(time.perf_counter() - start)
            size = visitor.ask(None, "overview")["faces"]
            while visitor.ask(None, "state", wait=1)["is_spreading"]:
                pass
            visitor.ask("The first search, if the index is behind", "people", q="a")
            for scan in scans:
                visitor.browse()
                visitor.look(scan)
            visitor.review()
            claims = [(face, face["person"]) for face in visitor.browse()]
            for claim in claims[:REPEATS]:
                visitor.confirm("an answer on the most pictured", [claim])
            visitor.confirm("an answer on 100 faces", claims[-100:])
        finally:
            server.kill()
    print(f"\n| with {size:,} faces | median, ms | slowest, ms |\n| --- | --- | --- |")
    for label, seconds in visitor.seconds.items():
        if label:
            print(
                f"| {label} | {1000 * statistics.median(seconds):.0f} | {1000 * max(seconds):.0f} |"
            )
