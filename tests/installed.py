"""Install from a wheel and from a git URL, and use each outside the checkout.

python -m tests.installed .models
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import venv
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from mildml.demo.album import compose_album

ROOT = Path(__file__).resolve().parents[1]


def use(command, folder, models, photos=24, people=8):
    compose_album(folder, photos=photos, people=people)
    name = [command, "name", "photos", "--captions", "captions.csv", "--models", models, "--json"]
    totals = json.loads(subprocess.check_output(name, cwd=folder))["totals"]
    assert totals["named"] > totals["faces"] / 2, totals
    subprocess.run([command, "verify", "photos/001.jpg", "photos/002.jpg"], cwd=folder, check=True)
    review = [command, "review", "--no-browser"]
    with subprocess.Popen(review, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            address, browser = server.stdout.readline().strip(), build_opener(ProxyHandler({}))
            page = browser.open(address).read().decode()
            assets = re.findall(r'"(static/[^"]+)"', page)
            assert assets
            for path in [*assets, "api/people", "face/1"]:
                assert browser.open(address + path).read()
        finally:
            server.terminate()


def main(models):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        build = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", folder, ROOT]
        subprocess.run(build, check=True)
        venv.create(folder / "venv", with_pip=True)
        scripts = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
        pip = [scripts / "python", "-m", "pip", "--quiet"]
        sources = {"wheel": next(folder.glob("*.whl")), "git": f"git+{ROOT.as_uri()}"}
        for kind, source in sources.items():
            subprocess.run([*pip, "install", "--no-compile", source], check=True)
            use(scripts / "mildml", folder / kind, models)
            subprocess.run([*pip, "uninstall", "--yes", "mildml"], check=True)
            print(f"Installed from {kind}, it names photos and serves the review page.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
