"""Every timing on the speed page, in one run: python -m benchmarks

It needs the news photos in ../shared, the models in .models, PyTorch and a quiet machine.
"""

import subprocess
import sys

PARTS = (
    "commands",  # first, because its first run compiles what the others use
    "faces --only news avx2 --photos 3000",
    "faces --only jpeg tiff --photos 100",
    "faces --only lzw heic --photos 40",
    "faces --only first-run sift --photos 300",
    "scans",
    "objective",
    "learning nca fit",
    "million",
    "people_speed",
    "review --only times",
    "captions",
)

for part in PARTS:
    print(f"\n## python -m benchmarks.{part}\n", flush=True)
    subprocess.run([sys.executable, "-m", *f"benchmarks.{part}".split()], check=True)
