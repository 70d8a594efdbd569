import contextlib
import hashlib
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace

import numpy as np
import psutil
import pytest
from PIL import Image

from mildml.errors import MildMLError
from mildml.geometry import Box
from mildml.pipeline.reading.examine import Skipped, Task, examine_photos
from mildml.pipeline.reading.portraits import find_faces_in
from mildml.vision.models import Features, choose_features
from tests.vision.scenes import faces_per_box, pair, save_turned, scene

SIFT = choose_features("sift")
posix_only = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals")


@pytest.fixture
def tasks(tmp_path):
    for i in range(12):
        pair(i, i + 12)[0].save(tmp_path / f"{i}.jpg", quality=90)
    return [Task(f"{i}.jpg", tmp_path) for i in range(12)]


@pytest.fixture
def in_every_worker(tmp_path, monkeypatch):
    """Give the source of a function `hook(event, arguments)`, to be each worker's audit hook."""

    def install(source):
        (tmp_path / "site").mkdir()
        script = f"import ctypes, os, sys\n{source}\nsys.addaudithook(hook)"
        (tmp_path / "site" / "sitecustomize.py").write_text(script)
        monkeypatch.syspath_prepend(tmp_path / "site")

    return install


def examined(tasks, features, **options):
    results = list(examine_photos(tasks, features, **options))
    assert len(results) == len(tasks)
    return {result.path: result for result in results}


def exactly(faces):
    return [(f.box, f.score, f.landmarks.tolist(), f.vector.tolist()) for f in faces]


@pytest.mark.parametrize("name", ["sface", "sift"])
def test_results_do_not_depend_on_order_or_jobs(tasks, tmp_path, models, name):
    features = choose_features(name, models)
    one, three = examined(tasks, features, jobs=1), examined(tasks[::-1], features, jobs=3)
    for path, photo in one.items():
        assert (photo.width, photo.height, len(photo.faces)) == (320, 200, 2)
        assert photo.digest == hashlib.sha256((tmp_path / path).read_bytes()).hexdigest()
        alone = find_faces_in(tmp_path / path, features)
        assert exactly(photo.faces) == exactly(three[path].faces) == exactly(alone)


def test_the_fingerprint_follows_the_pixels_and_the_digest_the_file(tasks, tmp_path):
    pair(0, 12)[0].save(tmp_path / "edited.jpg", quality=90, comment="A new caption")
    save_turned(pair(0, 12)[0].rotate(180), tmp_path / "turned.jpg", 3, quality=90)
    more = [Task("edited.jpg", tmp_path), Task("turned.jpg", tmp_path)]
    results = examined(tasks[:2] + more, SIFT)
    assert results["0.jpg"].fingerprint == results["edited.jpg"].fingerprint
    assert len({result.fingerprint for result in results.values()}) == 3
    assert len({result.digest for result in results.values()}) == 4


def test_metadata_alone_needs_no_models(tasks, tmp_path):
    (tmp_path / "0.txt").write_text("Ada Byron at home")
    absent = Features("sface", tmp_path / "a.onnx", tmp_path / "b.onnx")
    [photo] = examine_photos([Task("0.jpg", tmp_path, ("0.txt",), find_faces=False)], absent)
    assert (photo.metadata.caption, photo.faces) == ("Ada Byron at home", None)
    with pytest.raises(MildMLError, match="models are not in"):
        list(examine_photos(tasks, absent))
    assert list(examine_photos([], absent)) == []


def test_given_boxes_are_faces_once(tasks):
    detected, missed, outside = Box(15, 10, 46, 56), Box(70, 5, 15, 20), Box(400, 5, 15, 20)
    boxes = (detected, missed, missed, outside)
    task = replace(tasks[0], boxes=boxes, boxes_size=(160, 100))
    [photo] = examine_photos([task], SIFT)
    assert [face.score > 0 for face in photo.faces] == [True, True, False]
    assert photo.faces[2].box == Box(140, 10, 30, 40)


@posix_only
def test_a_bad_photo_costs_only_itself(tasks, tmp_path, in_every_worker, monkeypatch):
    in_every_worker("""
def hook(event, arguments):
    name = os.path.basename(str(arguments[0])) if event == "open" else ""
    if name == "2.jpg":
        os.kill(os.getpid(), 9)
    if name == "5.jpg":
        ctypes.PyDLL(None).sleep(600)  # keeps the interpreter lock, as a decoder may
    if name == "7.jpg" and not os.path.exists(mark := f"{arguments[0]}.killed"):
        os.mkdir(mark)
        os.kill(os.getpid(), 9)
""")
    monkeypatch.setattr("mildml.pipeline.reading.isolation.SECONDS_PER_PHOTO", 6)
    (tmp_path / "3.jpg").write_text("not a photo")
    (tmp_path / "4.jpg").unlink()
    results = examined(tasks, SIFT, jobs=2)
    assert {r.path: r.reason for r in results.values() if isinstance(r, Skipped)} == {
        "2.jpg": "it crashed the decoder, or memory ran out",
        "3.jpg": "not an image in a format that mildml reads, or damaged",
        "4.jpg": "no such file or directory",
        "5.jpg": "not examined within 6 seconds",
    }


def test_damaged_files_of_every_format_give_a_result_or_one_line(tmp_path):
    random, tasks = np.random.default_rng(0), []
    for suffix in (".jpg", ".png", ".tif", ".webp", ".heic", ".dng"):
        save_turned(pair()[0].reduce(4), tmp_path / f"sound{suffix}", 6)
        sound = np.fromfile(tmp_path / f"sound{suffix}", np.uint8)
        for i in range(20):
            content = sound[: None if i % 2 else len(sound) * i // 20 + 9].copy()
            content[random.integers(min(len(content), 300), size=2)] = random.integers(256, size=2)
            content.tofile(tmp_path / f"{i}{suffix}")
            tasks.append(Task(f"{i}{suffix}", tmp_path))
    reasons = [r.reason for r in examined(tasks, SIFT).values() if isinstance(r, Skipped)]
    assert 30 < len(reasons) < len(tasks)
    assert not [reason for reason in reasons if "\n" in reason or "Error" in reason]


def test_workers_that_cannot_start_end_the_job(tasks, in_every_worker):
    in_every_worker("os._exit(3)")
    with pytest.raises(MildMLError, match="ended as it started"):
        list(examine_photos(tasks, SIFT))


def test_no_telemetry_connection_or_file(tasks, tmp_path, models, in_every_worker, monkeypatch):
    log, home = tmp_path / "events", tmp_path / "home"
    in_every_worker(f"""
log = open({str(log)!r}, "a", buffering=1)
def hook(event, arguments):
    if event == "exec":
        print(arguments[0].co_filename, file=log)
    if event.startswith(("socket.", "subprocess.", "os.fork")):
        print("forbidden", event, file=log)
""")
    home.mkdir()
    for variable in ("HOME", "LOCALAPPDATA", "XDG_CACHE_HOME", "TMPDIR"):
        monkeypatch.setenv(variable, str(home))
    assert len(examined(tasks[:1], choose_features("sface", models))["0.jpg"].faces) == 2
    events = log.read_text().replace(str(tmp_path), "")
    assert "openvino" in events
    assert "forbidden" not in events and "telemetry" not in events
    assert not list(home.iterdir())


def test_tasks_are_drawn_as_needed_and_closing_ends_the_workers(tasks):
    class TenMillion(list):
        drawn = 0

        def __len__(self):
            return 10_000_000

        def __iter__(self):
            for self.drawn in range(len(self)):  # noqa: B020
                yield tasks[0]

    many, before = TenMillion(), set(psutil.Process().children())
    results = examine_photos(many, SIFT, jobs=2)
    assert len(next(results).faces) == 2
    assert len(set(psutil.Process().children()) - before) == 2
    results.close()
    assert set(psutil.Process().children()) <= before
    assert many.drawn < 3000


def test_results_that_are_never_read_leave_no_workers(tasks):
    before = set(psutil.Process().children())
    examine_photos(tasks * 1000, SIFT, jobs=2).close()
    assert not wait_for_end(set(psutil.Process().children()) - before)


def wait_for_end(processes):
    """Those that still run after a generous wait."""

    def runs(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + 120
    while any(map(runs, processes)) and time.monotonic() < deadline:
        time.sleep(0.02)
    return list(filter(runs, processes))


@posix_only
@pytest.mark.parametrize("ending", ["Ctrl-C", "killed"])
def test_workers_end_with_a_script_that_has_no_main_guard(tasks, tmp_path, ending):
    (tmp_path / "script.py").write_text("""
from pathlib import Path
from mildml.pipeline.reading.examine import Task, examine_photos
from mildml.vision.models import choose_features
try:
    for photo in examine_photos([Task("0.jpg", Path())] * 10**5, choose_features("sift"), jobs=2):
        print(len(photo.faces), flush=True)
except KeyboardInterrupt:
    pass
""")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [sys.executable, "script.py"]
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True, **pipes) as script:
        try:
            assert script.stdout.readline() == "2\n"
            workers = psutil.Process(script.pid).children()
            if ending == "Ctrl-C":
                os.killpg(script.pid, signal.SIGINT)
                assert script.communicate(timeout=120)[1] == ""
        finally:
            script.kill()
    assert len(workers) == 2
    assert not wait_for_end(workers)


def test_scans_of_200_megapixels_fit_in_two_gigabytes(tasks, tmp_path, models):
    photo, boxes = scene((2000, 1600), [(0, 200, 300, 120), (4, 1500, 1000, 30)])
    scan = photo.resize((16_000, 12_800), Image.Resampling.NEAREST)
    scan.save(tmp_path / "scan.jpg")
    exif = Image.Exif()
    exif[274] = 2
    scan.save(tmp_path / "mirrored.tif", exif=exif, compression="tiff_adobe_deflate")
    del scan
    os.link(tmp_path / "mirrored.tif", tmp_path / "again.tif")
    scans = [Task(name, tmp_path) for name in ("mirrored.tif", "again.tif", "scan.jpg")]
    peak, of_other_tests = 0, set(psutil.Process().children())
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(examined, scans + tasks, choose_features("sface", models), jobs=2)
        while wait([job], timeout=0.02).not_done:
            with contextlib.suppress(psutil.NoSuchProcess):
                workers = set(psutil.Process().children()) - of_other_tests
                peak = max(peak, sum(worker.memory_info().rss for worker in workers))
        results = job.result()
    boxes = [box.scaled(8, 8) for box in boxes]
    assert faces_per_box(results["scan.jpg"].faces, boxes) == [1, 1]
    mirrored = [box._replace(x=16_000 - box.x - box.width) for box in boxes]
    assert faces_per_box(results["again.tif"].faces, mirrored) == [1, 1]
    assert 0.75 < peak / 1024**3 < 1.5  # the rest is for the process that gathers the results
