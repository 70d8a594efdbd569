"""Which files get the names, and what must stay as it is when they do."""

import ctypes
import errno
import os
import struct
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image

from mildml.archive.metadata.regions import Region
from mildml.archive.metadata.written import ProjectLog, Written
from mildml.archive.scan import scan_photos
from mildml.archive.writing.atomic import write_atomically
from mildml.archive.writing.editing import Names
from mildml.archive.writing.embed import apply_changes
from mildml.archive.writing.intact import check_intact
from mildml.archive.writing.routes import Route
from mildml.errors import UnreadableFile
from mildml.geometry import Box
from tests.archive.samples import description, packet, photo, read, read_tags, region, regions
from tests.vision.scenes import dng, save_turned

ANN, BO = Region("Ann Lee", Box(20, 20, 40, 20)), Region("Bo Ek", Box(120, 60, 40, 20))
GREY = Image.new("RGB", (200, 100), "grey")
VIDEO = b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom" + bytes(range(256))


def export(root, *faces, short=False, embed=False, log=()):
    """Give every photo these faces. Returns the files changed, the refusals and the log."""
    scan = scan_photos(root)
    route = Route(root, scan, None, short, root / ".backups" if embed else None)
    names = Names(faces, Written(), ProjectLog(log))
    planned = [outcome for file in scan.photos for outcome in route.plan(file.path, names)]
    refusals = [str(outcome) for outcome in planned if isinstance(outcome, Exception)]
    done = list(apply_changes(c for c in planned if not isinstance(c, Exception)))
    changed = sorted(c.path.name for c, error in done if c.changed and not error)
    return changed, refusals + [str(e) for _, e in done if e], [c.written for c, _ in done]


def test_photo_xmp_is_as_safe_as_the_longer_name_and_is_kept_up_to_date(tmp_path, exiftool):
    path = photo(tmp_path / "a.jpg", xmp=packet(description("Fair")))
    changed, _, log = export(tmp_path, ANN, BO, short=True)
    assert (changed, read(path).regions) == (["a.xmp"], ())
    assert export(tmp_path, ANN, log=log)[0] == ["a.jpg.xmp", "a.xmp"]
    photo(path, xmp=packet(description("Picnic")))
    export(tmp_path, ANN, log=log)
    for tags in read_tags(exiftool, *tmp_path.glob("*.xmp")):
        assert (tags["Description"], tags["PersonInImage"]) == ("Picnic", ["Ann Lee"])
    assert export(tmp_path, ANN, log=log)[0] == []


def test_photo_xmp_is_written_though_the_photo_holds_the_names(tmp_path, exiftool):
    photo(tmp_path / "a.jpg")
    log = export(tmp_path, ANN, embed=True)[2]
    assert export(tmp_path, ANN, short=True, log=log)[0] == ["a.xmp"]


def test_photo_xmp_is_not_written_where_it_would_stand_for_another_photo(tmp_path):
    photo(tmp_path / "a.jpg"), photo(tmp_path / "a.png"), photo(tmp_path / "c.jpg")
    photo(tmp_path / "b.jpg", xmp=packet(description("Fair")))
    for name in ("b.nef", "c.nef"):
        (tmp_path / name).write_bytes(dng(GREY, 1))
    changed, refusals, _ = export(tmp_path, ANN, short=True)
    assert changed == ["c.xmp"] and len(refusals) == 5
    assert "b.xmp would hide the caption or credits of b.jpg" in refusals


def test_embedding_reaches_the_file_that_the_users_tool_reads(tmp_path, exiftool):
    (tmp_path / "raw.nef").write_bytes(raw := dng(GREY, 1))
    (tmp_path / "raw.xmp").write_bytes(packet(attributes='own:Exposure="2"'))
    (tmp_path / "hidden.jpg.xmp").write_bytes(packet(description("Fair")))
    photo(tmp_path / "hidden.jpg"), photo(tmp_path / "old.bmp"), photo(tmp_path / "new.avif")
    photo(tmp_path / "cut.jpg", xmp=packet(regions(region("Cy", 0.5, 0.5), size=(9, 9))))
    photo(tmp_path / "misnamed.png", format="JPEG"), photo(tmp_path / "bare", format="PNG")
    changed, refusals, _ = export(tmp_path, ANN, embed=True)
    assert changed == [
        "bare",
        "hidden.jpg",
        "hidden.jpg.xmp",
        "misnamed.png",
        "new.avif",
        "raw.xmp",
    ]
    assert "cropped" in refusals[0] and "BMP" in refusals[1]
    assert (tmp_path / "raw.nef").read_bytes() == raw
    found = read_tags(exiftool, *(tmp_path / name for name in changed))
    assert (
        all(tags["PersonInImage"] == ["Ann Lee"] for tags in found) and found[-1]["Exposure"] == 2
    )


def test_what_is_attached_to_a_photo_stays_in_place_or_the_photo_is_left(tmp_path, exiftool):
    save_turned(GREY, heic := tmp_path / "motion.heic", 1)
    heic.write_bytes(before := heic.read_bytes() + struct.pack(">I4s", 288, b"mpvd") + VIDEO)
    jpeg = photo(tmp_path / "motion.jpg")
    jpeg.write_bytes(jpeg.read_bytes() + VIDEO)
    pair = photo(tmp_path / "pair.jpg", format="MPO", save_all=True, append_images=[GREY.rotate(9)])
    changed, (refusal,), _ = export(tmp_path, ANN, embed=True)
    assert changed == ["motion.jpg", "pair.jpg"] and "would move or change the video" in refusal
    assert heic.read_bytes() == before and jpeg.read_bytes().endswith(VIDEO)
    with Image.open(pair) as image:
        image.seek(1)
        assert image.getpixel((0, 0)) == (0, 0, 0)


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "heic", "dng"])
def test_a_copy_with_other_pixels_is_noticed(tmp_path, suffix):
    first, second = tmp_path / f"a.{suffix}", tmp_path / f"b.{suffix}"
    save_turned(GREY, first, 1), save_turned(GREY.rotate(9), second, 1)
    check_intact(first, first)
    with pytest.raises(UnreadableFile, match="picture data"):
        check_intact(first, second)


def test_nothing_is_written_inside_a_library(tmp_path):
    root = photo(tmp_path / "Photos Library.photoslibrary/originals/a.jpg").parent
    changed, (refusal,), _ = export(root, ANN)
    assert not changed and "another program's library" in refusal


def replace(path):
    with write_atomically(path) as file:
        file.write(b"new")


def test_macos_is_asked_to_copy_access_lists_and_attributes(tmp_path, monkeypatch):
    (path := tmp_path / "a.xmp").write_bytes(b"old")
    calls, results = [], [-1, 0]

    def copyfile(source, target, state, flags):
        calls.append((Path(os.fsdecode(source)), Path(os.fsdecode(target)).read_bytes(), flags))
        ctypes.set_errno(errno.EIO)
        return results.pop(0)

    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(ctypes, "CDLL", lambda *_, **__: SimpleNamespace(copyfile=copyfile))
    with pytest.raises(OSError, match="attributes cannot be kept"):
        replace(path)
    assert path.read_bytes() == b"old"
    replace(path)
    assert (path.read_bytes(), calls[-1]) == (b"new", (path, b"new", 0b101))


def test_a_replacement_that_windows_leaves_half_done_is_undone(tmp_path, monkeypatch):
    (path := tmp_path / "a.xmp").write_bytes(b"old")
    results = [False, True]

    def replace_file(replaced, replacement, backup, *_):
        Path(replaced).rename(backup)
        return results.pop(0) and Path(replacement).rename(replaced)

    kernel = SimpleNamespace(ReplaceFileW=replace_file)
    monkeypatch.setattr(sys, "platform", "win32")
    for name, stand_in in (
        ("WinDLL", lambda *_, **__: kernel),
        ("WinError", OSError),
        ("get_last_error", int),
    ):
        monkeypatch.setattr(ctypes, name, stand_in, raising=False)
    with pytest.raises(OSError):
        replace(path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]
    replace(path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"new"]
