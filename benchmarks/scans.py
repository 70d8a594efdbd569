"""Prints that lie any way up, or have faded: what is found, and what the search for a turn costs.

The prints are made from news photos. python -m benchmarks.scans
"""

import argparse
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageFilter

from mildml.archive.images.pixels import open_photo
from mildml.vision.face import Method
from mildml.vision.faces import describe_faces, load_method
from mildml.vision.models import choose_features
from mildml.vision.search import search_photo
from mildml.vision.turns import search_any_way_up

SCAN_SIDE = 1800
ONE_FACELESS_IN = 5


def aged(photo: Image.Image, zoom: float, contrast: float) -> Image.Image:
    """Small, soft, grainy and yellowed."""
    size = [round(side * zoom) for side in photo.size]
    soft = (
        photo.convert("L").resize(size, Image.Resampling.BOX).filter(ImageFilter.GaussianBlur(0.6))
    )
    grey = np.asarray(soft) * contrast + 0.9 * (235 - 255 * contrast)
    grey += np.random.default_rng(0).normal(0, 2.5, grey.shape)
    return Image.fromarray((grey[..., None] * (1, 0.93, 0.8)).clip(0, 255).astype(np.uint8))


def scanned(photo: Image.Image) -> Image.Image:
    return photo.resize([side * SCAN_SIDE // max(photo.size) for side in photo.size])


def below_the_faces(photo: Image.Image, method: Method) -> Image.Image | None:
    top = max((d.box.y + d.box.height for d in method.detect(np.asarray(photo))), default=0) + 5
    return photo.crop((0, int(top), *photo.size)) if photo.height - top > 120 else None


def count_faces(prints: list[Image.Image], method: Method, file: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    for i, photo in enumerate(prints):
        photo.save(file)
        picture, turn = open_photo(file), 90 * (i % 3 + 1)
        upright = search_photo(picture, method).found
        counts["upright"] += len(upright)
        counts["upright, but turned"] += search_any_way_up(picture, method).turn != 0
        counts["as it lies"] += len(search_photo(picture.turned(turn), method).found)
        found = search_any_way_up(picture.turned(turn), method)
        counts["right" if found.turn + turn == 360 else "wrong"] += len(found.search.found)
        if not upright:
            counts["none"] += 1
            counts["second look"] += bool(search_any_way_up(picture, method, 1).search.found)
    return counts


def extra_time(prints: list[Image.Image], method: Method, file: Path) -> float:
    """As a share of decoding, searching and describing. The two take turns at going first."""
    searches = [search_photo, lambda *given: search_any_way_up(*given).search]
    seconds = [0.0, 0.0]
    for i, photo in enumerate(prints):
        photo.save(file, quality=90)
        search_any_way_up(open_photo(file), method)  # sets the detector up for these sizes
        for which in (i % 2, 1 - i % 2):
            start, picture = time.process_time(), open_photo(file)
            describe_faces(picture, searches[which](picture, method).found, method)
            seconds[which] += time.process_time() - start
    return seconds[1] / seconds[0] - 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--models", type=Path, default=Path(".models"))
    parser.add_argument("--photos", type=int, default=300)
    options = parser.parse_args()
    cv2.setNumThreads(1)
    method = load_method(choose_features("sface", options.models))
    paths = sorted((options.shared / "news" / "photos").rglob("*.jpg"))
    photos = [Image.open(p).convert("RGB") for p in paths[:: len(paths) // options.photos]]
    photos = photos[: options.photos]
    faceless = [part for photo in photos if (part := below_the_faces(photo, method))]
    kinds: dict[str, Callable[[], list[Image.Image]]] = {
        "News photos": lambda: photos,
        "Small grey prints": lambda: [aged(photo, 0.4, 0.7) for photo in photos],
        "Smaller, faded prints": lambda: [aged(photo, 0.3, 0.25) for photo in photos],
        "Parts below the faces": lambda: faceless,
    }
    print(
        "| prints | faces upright | turned, as they lie | after turning | at a wrong turn "
        "| upright prints turned | with no face | of those, second look finds one |"
    )
    print("| --- " * 8 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for name, make in kinds.items():
            counts = count_faces(prints := make(), method, Path(folder, "print.bmp"))
            columns = "upright", "as it lies", "right", "wrong", "upright, but turned", "none"
            figures = " | ".join(str(counts[column]) for column in (*columns, "second look"))
            print(f"| {name} ({len(prints)}) | {figures} |", flush=True)
        few = photos[: len(photos) // 4]
        mixed = [faceless[i] if i % ONE_FACELESS_IN == 0 else p for i, p in enumerate(few)]
        print()
        for name, prints in (
            ("news photos", few),
            ("scans, a fifth faceless", map(scanned, mixed)),
        ):
            share = extra_time(list(prints), method, Path(folder, "print.jpg"))
            print(f"Seeking the turn adds {share:.1%} on upright {name}.")


if __name__ == "__main__":
    main()
