"""How long the review page's requests take, over HTTP to the real command."""

import json
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

REPEATS, ANSWERS = 5, 20


class Visitor:
    def __init__(self, address):
        self.address, self.seconds = address, defaultdict(list)
        self.opener = build_opener(ProxyHandler({}))

    def ask(self, label, path, body=None, **parameters):
        url = f"{self.address}api/{path}?{urlencode(parameters)}"
        data = None if body is None else json.dumps(body).encode()
        start = time.perf_counter()
        with self.opener.open(Request(url, data, {"Content-Type": "application/json"})) as response:
            reply = json.load(response)
        self.seconds[label].append(time.perf_counter() - start)
        return reply

    def browse(self):
        self.ask("Overview", "overview")
        star = self.ask("People", "people")["people"][0]["name"]
        self.ask("People, by name", "people", order="name")
        self.ask("People, searched", "people", q=star[:2])
        self.ask("Completing a name", "names", q=star[:2])
        faces = self.ask("The most pictured person", "person", name=star)["faces"]
        self.ask("Unknown groups", "groups")
        self.ask("Proposed merges", "merges")
        self.ask("Photos, searched", "photos", q="12")
        self.ask("Photo", "photo", id=faces[0]["photo_id"])
        self.ask("Spot check", "check", {})
        return faces

    def confirm(self, label, faces, person):
        """As the page does: save, fetch the next question, and wait for related faces."""
        start = time.perf_counter()
        said = {face["id"]: face["said"] for face in faces}
        self.ask(
            f"Saving {label}", "answer", {"action": "confirm", "faces": said, "person": person}
        )
        question = self.ask("The next question", "question", {})["question"]
        self.ask("Completing a name meanwhile", "names", q=person[:2])
        while self.ask(None, "state", wait=1)["spreading"]:
            pass
        self.seconds[f"Until {label} has spread"].append(time.perf_counter() - start)
        return question


def print_times(project):
    command = [sys.executable, "-m", "mildml", "review", "--project", project, "--no-browser"]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            visitor = Visitor(server.stdout.readline().strip())
            visitor.seconds["Starting"].append(time.perf_counter() - start)
            size = visitor.ask(None, "overview")["faces"]
            for _ in range(REPEATS):
                faces = visitor.browse()
            question = visitor.ask("The next question", "question", {})["question"]
            for _ in range(ANSWERS):
                best = question["candidates"][0]["person"]
                question = visitor.confirm("an answer", [question["face"]], best)
            for face in faces[:REPEATS]:
                visitor.confirm("an answer on the most pictured", [face], face["person"])
            visitor.confirm("an answer on 100 faces", faces[-100:], faces[0]["person"])
        finally:
            server.kill()
    print(f"| with {size:,} faces | median, ms | slowest, ms |\n| --- | --- | --- |")
    for label, seconds in visitor.seconds.items():
        if label:
            print(
                f"| {label} | {1000 * statistics.median(seconds):.0f} | {1000 * max(seconds):.0f} |"
            )
