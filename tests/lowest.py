"""Do the main job with every dependency at the lowest version that pyproject.toml allows.

python -m tests.lowest .models
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pillow_heif
from PIL import Image

from tests.installed import ROOT, use

FORMATS = ("heic", "tif", "avif", "jp2")


def main(models):
    pillow_heif.register_heif_opener()
    # Nothing of the checkout, or of this environment, may stand in for what is installed.
    os.environ.pop("PYTHONPATH", None)
    with tempfile.TemporaryDirectory() as scratch:
        folder, uv = Path(scratch), [sys.executable, "-m", "uv", "--quiet"]
        subprocess.run([*uv, "venv", "--python", sys.executable, folder / "venv"], check=True)
        lowest = ["--resolution", "lowest-direct", "--only-binary", ":all:"]
        install = [*uv, "pip", "install", "--python", folder / "venv", *lowest]
        subprocess.run([*install, "--requirements", ROOT / "pyproject.toml"], check=True)
        subprocess.run([*install[:-2], "--no-deps", ROOT], check=True)
        command = folder / "venv" / ("Scripts" if os.name == "nt" else "bin") / "mildml"
        album = folder / "album"
        use(command, album, models, photos=80, people=24)  # enough faces to learn a metric

        def run(*arguments):
            return json.loads(subprocess.check_output([command, *arguments, "--json"], cwd=album))

        assert not run("export")["skipped"]
        assert list((album / "photos").glob("*.xmp"))
        for suffix in FORMATS:
            Image.open(album / "photos" / "001.jpg").save(album / "photos" / f"other.{suffix}")
        options = "--captions", "captions.csv", "--project", "second", "--features", "sift"
        second = run("name", "photos", *options)
        assert not second["skipped"] and second["totals"]["photos"] == 80 + len(FORMATS), second
    print("At the lowest versions, it names photos, exports them and serves the review page.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
