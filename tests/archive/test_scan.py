import os
import signal
import stat
import subprocess
import sys

import pytest
from PIL import Image

from mildml.archive.scan import scan_photos
from mildml.archive.writing.atomic import write_atomically
from mildml.errors import MildMLError


def make(root, *paths):
    for path in paths:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text("x")


def paths(root, **options):
    return [photo.path for photo in scan_photos(root, **options).photos]


def test_photos_in_nested_folders_in_any_case_and_script(tmp_path):
    wanted = ["A.JPG", "b/c/d.Tiff", "b/e.HEIC", "f.CR3", "folder.jpg/g.png", "写真/Ёлка.webp"]
    make(tmp_path, *wanted, "notes.doc", "jpg", "b/metadata.jsonl")
    assert paths(tmp_path) == wanted
    assert scan_photos(tmp_path).catalogues == [tmp_path / "b/metadata.jsonl"]


def test_thumbnails_hidden_files_and_projects_are_skipped(tmp_path):
    make(tmp_path, "a.jpg", "._a.jpg", "@eaDir/a.jpg/t.jpg", ".thumbnails/t.png", "out/crop.jpg")
    make(tmp_path, "X Previews.lrdata/t.jpg", "old/project.sqlite", "old/backups/a.jpg")
    assert paths(tmp_path, exclude=[tmp_path / "out"]) == ["a.jpg"]


def test_links_give_each_photo_once_and_never_climb_above_the_root(tmp_path):
    root = tmp_path / "photos"
    make(tmp_path, "photos/z/a.jpg", "drive/b.jpg", "private/c.jpg")
    links = {"album": "z", "z/loop": "..", "up": "..", "copy.jpg": "z/a.jpg", "old": "../drive"}
    for link, target in (links | {"self": "self", "unplugged": "../gone"}).items():
        (root / link).symlink_to(target)
    scan = scan_photos(root)
    assert [photo.path for photo in scan.photos] == ["old/b.jpg", "z/a.jpg"]
    assert [path for path, _ in scan.unreadable] == ["self", "unplugged"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_undecodable_names_are_reported_and_pipes_left_unopened(tmp_path):
    make(tmp_path, os.fsdecode(b"caf\xe9.jpg"), os.fsdecode(b"\xe9t\xe9/a.jpg"), "b.jpg")
    os.mkfifo(tmp_path / "pipe.jpg")
    scan = scan_photos(tmp_path)
    assert [photo.path for photo in scan.photos] == ["b.jpg"]
    assert [path for path, _ in scan.unreadable] == ["?t?", "caf?.jpg"]


def test_unreadable_folders_are_reported(tmp_path, monkeypatch):
    make(tmp_path, "a.jpg", "locked/b.jpg")
    scandir = os.scandir

    def refusing(folder):  # permissions do not stop root, who runs these tests in CI
        if folder.name == "locked":
            raise PermissionError(13, "Permission denied")
        return scandir(folder)

    monkeypatch.setattr(os, "scandir", refusing)
    assert scan_photos(tmp_path).unreadable == [("locked", "Permission denied")]
    with pytest.raises(MildMLError, match="missing cannot be read"):
        scan_photos(tmp_path / "missing")


LONG = "Screenshot_2019-03-04-12-30-55-123_com.example.gallery"


@pytest.mark.parametrize(
    ("photo", "own", "not_own"),
    [
        ("a.JPG", ["a.jpg.XMP", "a.xmp", "a.txt"], ["ab.xmp", "a.png.xmp"]),
        ("Zoë.jpg", ["Zoe\u0308.txt"], []),
        ("a.jpg", ["a.jpg.json"], ["a.jpg(1).json", "metadata.json"]),
        ("a.jpg", ["a.json"], ["a(1).json"]),
        ("a(1).jpg", ["a.jpg(1).json"], ["a.jpg.json"]),
        ("a(1).jpg", ["a(1).jpg.json"], ["a.jpg.json"]),
        ("a(1).jpg", [], ["a.jpg.json"]),
        ("a-edited.jpg", ["a.jpg.json"], []),
        ("a(1)-edited.jpg", ["a.jpg(1).json"], ["a.jpg.json"]),
        ("a-bearbeitet(2).jpg", ["a.jpg.supplemental-metadata(2).json"], ["a.jpg.json"]),
        ("a.jpg", ["a.jpg.supplemental-metadata.json"], ["a.png.supplemental-metadata.json"]),
        (f"{LONG[:35]}.jpg", [f"{LONG[:35]}.jpg.supple.json"], []),
        (f"{LONG[:41]}.jpg", [f"{LONG[:41]}.jpg..json"], []),
        (f"{LONG[:44]}.jpg", [f"{LONG[:44]}.j.json"], []),
        (f"{LONG[:47]}.jpg", [f"{LONG[:46]}.json"], []),
        (f"{LONG[:47]}(1).jpg", [f"{LONG[:46]}(1).json"], [f"{LONG[:46]}.json"]),
        (f"{LONG[:47]}(1).jpg", [f"{LONG[:46]}.json"], []),
        ("a-editat.jpg", ["a.jpg.json"], []),
        ("a-SMILE.jpg", ["a.jpg.json"], []),
        ("a-MIX-edited(1).jpg", ["a.jpg(1).json"], ["a.jpg.json"]),
        ("😀" * 24 + ".jpg", ["😀" * 23 + ".json"], []),
        ("a" + "😀" * 23 + ".jpg", ["a" + "😀" * 22 + ".json"], []),
        ("😀" * 19 + ".jpg", ["😀" * 19 + ".jpg.sup.json"], []),
        (f"{LONG[:42]}-edit.jpg", [f"{LONG[:42]}.jpg.json"], []),
    ],
)
def test_companions(tmp_path, photo, own, not_own):
    make(tmp_path / "album", photo, *own, *not_own)
    assert scan_photos(tmp_path).photos[0].companions == tuple(f"album/{name}" for name in own)


def test_a_clipped_json_that_fits_two_photos_goes_to_neither(tmp_path):
    make(tmp_path, f"{LONG}1.jpg", f"{LONG}2.jpg", f"{LONG[:46]}.json")
    assert [photo.companions for photo in scan_photos(tmp_path).photos] == [(), ()]


def test_a_clipped_name_and_its_numbered_copy_share_the_one_json(tmp_path):
    make(tmp_path, f"{LONG[:47]}.jpg", f"{LONG[:47]}(1).jpg", json := f"{LONG[:46]}.json")
    assert [photo.companions for photo in scan_photos(tmp_path).photos] == [(json,), (json,)]


def test_another_programs_library_is_reported_and_never_entered(tmp_path):
    make(tmp_path, "a.jpg", "Photos Library.photoslibrary/resources/b.jpg", "x/Old.aplibrary/c.jpg")
    (tmp_path / "link").symlink_to("x/Old.aplibrary")
    scan = scan_photos(tmp_path)
    assert [photo.path for photo in scan.photos] == ["a.jpg"]
    assert ["Export Unmodified Originals" in why for _, why in scan.unreadable] == [True] * 3
    with pytest.raises(MildMLError, match="Export Unmodified Originals"):
        scan_photos(tmp_path / "link")


def test_a_photo_without_a_suffix_is_known_by_its_content(tmp_path):
    make(tmp_path, "README", "Grandma.xmp")
    Image.new("L", (2, 2)).save(tmp_path / "Grandma", "JPEG")
    assert [(p.path, p.companions) for p in scan_photos(tmp_path).photos] == [
        ("Grandma", ("Grandma.xmp",))
    ]


def test_the_stamp_follows_the_companions(tmp_path):
    make(tmp_path, "a.jpg", "a.txt")
    (before,) = scan_photos(tmp_path).photos
    (tmp_path / "a.txt").write_text("a new caption")
    assert scan_photos(tmp_path).photos[0].companions_stamp != before.companions_stamp


def test_a_failed_write_leaves_the_old_file_and_a_good_one_its_permissions(tmp_path):
    target = tmp_path / "a.xmp"
    target.write_bytes(b"old")
    target.chmod(0o640)
    with pytest.raises(KeyboardInterrupt), write_atomically(target) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [(p.name, p.read_bytes()) for p in tmp_path.iterdir()] == [("a.xmp", b"old")]
    with write_atomically(target) as file:
        file.write(b"new")
    assert (target.read_bytes(), stat.S_IMODE(target.stat().st_mode)) == (b"new", 0o640)


def test_what_a_killed_write_leaves_goes_with_the_next(tmp_path):
    script = (
        "import os, pathlib; from mildml.archive.writing.atomic import write_atomically\n"
        "with write_atomically(pathlib.Path('a.jpg')): os.kill(os.getpid(), 9)"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == -signal.SIGKILL
    )
    assert len(list(tmp_path.iterdir())) == 1
    assert paths(tmp_path) == []
    with write_atomically(tmp_path / "a.jpg") as file:
        file.write(b"whole")
    assert [path.name for path in tmp_path.iterdir()] == ["a.jpg"]
