"""Check the README's table of platforms: each Python that it lists must resolve to wheels alone.

python -m tests.platforms
"""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHONS = ["3.11", "3.12", "3.13", "3.14", "3.15"]
# For each row of the table, uv's names for its platforms, and the oldest macOS that it covers.
PLATFORMS = {
    "Linux": (["x86_64-manylinux_2_28", "aarch64-manylinux_2_35"], ""),
    "Windows": (["x86_64-pc-windows-msvc"], ""),
    "macOS 13 or later, Apple silicon": (["aarch64-apple-darwin"], "13.0"),
    "macOS 14 or later, Intel": (["x86_64-apple-darwin"], "14.0"),
}


def resolves(platform, macos, python):
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", ROOT / "pyproject.toml"]
    command += ["--only-binary=:all:", "--python-platform", platform, "--python-version", python]
    environment = os.environ | ({"MACOSX_DEPLOYMENT_TARGET": macos} if macos else {})
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def main():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    claims = []
    for row, (platforms, macos) in PLATFORMS.items():
        line = re.search(rf"^\| {re.escape(row)}[^|]*\| (\S+) to (\S+) \|", readme, re.MULTILINE)
        pythons = PYTHONS[PYTHONS.index(line[1]) : PYTHONS.index(line[2]) + 1]
        claims += [(platform, macos, python) for platform in platforms for python in pythons]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda claim: resolves(*claim), claims))
    for claim, result in zip(claims, results, strict=True):
        if result.returncode:
            sys.exit(f"No wheels for {' '.join(claim)}:\n{result.stderr}")
    print(f"All {len(claims)} platforms and Pythons of the README resolve to wheels.")


if __name__ == "__main__":
    main()
