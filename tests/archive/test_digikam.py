"""digiKam reads our sidecars, and then writes to the photos. It needs a screen: make digikam."""

import os
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from lxml import etree

from mildml.archive.scan import scan_photos
from mildml.archive.writing.editing import Names
from mildml.archive.writing.routes import Route
from tests.archive.described import CAPTION, COMMENT, CREATOR, RIGHTS, describe, export_faces
from tests.archive.samples import read, read_tags

pytestmark = pytest.mark.skipif(not os.environ.get("DIGIKAM"), reason="run by `make digikam`")

SETTINGS = """
[General Settings]
Version=7.9.0
Show Splash=false
Scan At Start=true
[Database Settings]
Database Type=QSQLITE
Database Name={home}/
[Album Settings]
Album Path={home}/photos
[Metadata Settings]
Use XMP Sidecar For Reading=true
Use Compatible File Name={short}
Metadata Writing Mode=0
Save Rating=true
"""
FIELDS = "Description Title Creator Rights Subject Caption-Abstract ObjectName By-line Keywords"
FIELDS += " CopyrightNotice City Credit Sub-location ImageDescription Artist Copyright UserComment"
SECONDS = 120


class DigiKam:
    """It has no commands, so it is worked through the keyboard and read through its database."""

    def __init__(self, home, short):
        self.home, self.database = home, home / "digikam4.db"
        self.environment = {key: os.environ[key] for key in ("PATH", "DISPLAY")}
        self.environment |= {"HOME": str(home), "XDG_RUNTIME_DIR": str(home), "LANG": "C.UTF-8"}
        self.environment |= {"TZ": "EST5", "XAUTHORITY": str(home / "authority")}
        shutil.copyfile(os.environ["XAUTHORITY"], home / "authority")
        (home / ".config").mkdir()
        (home / ".config/digikamrc").write_text(SETTINGS.format(home=home, short=short))
        self.database.touch()

    @contextmanager
    def running(self):
        # The browser inside digiKam does not run as root.
        user = "nobody" if os.geteuid() == 0 else None
        for path in (self.home, *self.home.rglob("*")) if user else ():
            shutil.chown(path, user)
        command, quiet = ["dbus-run-session", "digikam"], subprocess.DEVNULL
        with subprocess.Popen(
            command, env=self.environment, user=user, start_new_session=True, stderr=quiet
        ) as process:
            try:
                yield
            finally:
                os.killpg(process.pid, signal.SIGKILL)

    def query(self, statement, *values):
        with closing(sqlite3.connect(self.database, timeout=SECONDS)) as database, database:
            return database.execute(statement, values).fetchall()

    def act(self, window, *actions):
        focus = ["xdotool", "search", "--onlyvisible", "--name", window, "windowfocus"]
        wait_until(lambda: subprocess.run(focus, capture_output=True).returncode == 0)
        xdotool("sleep", "1", *actions)

    def add_collection(self):
        with self.running():  # to make its tables
            self.act("Configure")
        self.query(
            "INSERT INTO AlbumRoots (label, status, type, identifier, specificPath)"
            " VALUES ('photos', 0, 1, ?, '/')",
            f"volumeid:?path={self.home}/photos",
        )

    def give_all_one_star(self):
        xdotool("mousemove", "150", "120", "click", "1", "sleep", "4")
        window = xdotool("getmouselocation").rpartition(":")[2].strip()
        xdotool("windowfocus", window, "sleep", "2", "key", "ctrl+a", "sleep", "2", "key", "ctrl+1")

    def shown(self, name):
        """The photo's date, its texts and keywords, and its faces."""
        ((photo, date),) = self.query(
            "SELECT id, creationDate FROM Images JOIN ImageInformation ON id = imageid"
            " WHERE name = ?",
            name,
        )
        texts = self.query(
            "SELECT comment FROM ImageComments WHERE imageid = ?1"
            " UNION SELECT value FROM ImageCopyright WHERE imageid = ?1 AND value != ''"
            " UNION SELECT name FROM ImageTags JOIN Tags ON id = tagid WHERE imageid = ?1",
            photo,
        )
        rectangles = self.query(
            "SELECT name, value FROM ImageTagProperties JOIN Tags ON id = tagid"
            " WHERE imageid = ? AND property = 'tagRegion'",
            photo,
        )
        faces = {who: tuple(map(int, etree.XML(xml).values())) for who, xml in rectangles}
        return datetime.fromisoformat(date), {text for (text,) in texts}, faces


def xdotool(*actions):
    return subprocess.check_output(["xdotool", *actions], text=True)


def wait_until(condition):
    deadline = time.monotonic() + SECONDS
    while not condition():
        assert time.monotonic() < deadline, "digiKam did not get there"
        time.sleep(2)


@pytest.fixture
def home():
    with tempfile.TemporaryDirectory() as folder:  # pytest's own are closed to other users
        yield Path(folder)


@pytest.mark.parametrize("short", [False, True], ids=["photo.jpg.xmp", "photo.xmp"])
def test_digikam_sees_each_name_on_its_face_and_erases_nothing(home, exiftool, short):
    faces = describe(photos := home / "photos", exiftool)
    for name in faces:
        # digiKam does not read a file again whose bytes it has seen.
        content = (photos / name).read_bytes()
        (photos / name).unlink()
        (photos / name).write_bytes(content)
        (photos / f"plain-{name}").write_bytes(content + b"\0")
    time.sleep(3)  # a photo with no date is shown at the time of its file, never of its sidecar
    export_faces(photos, faces, short=short)
    # A sidecar of release 0.1.0 shows that the harm which this test looks for can happen.
    earlier, harmed = Path(__file__).with_name("release-0.1"), photos / "harmed.jpg"
    shutil.copy(earlier / "sidecar.jpg", harmed)
    shutil.copy(earlier / "sidecar.jpg.xmp", harmed.with_suffix(".xmp" if short else ".jpg.xmp"))
    ours, every = [photos / name for name in faces], sorted(photos.glob("*.jpg"))
    before, evidence = read_tags(exiftool, *ours), [read(path).caption for path in ours]

    digikam = DigiKam(home, short)
    digikam.add_collection()
    with digikam.running():
        digikam.act("Download required", "key", "Escape")
        wait_until(lambda: len(digikam.query("SELECT * FROM ImageInformation")) == len(every))
        drawn = "SELECT * FROM ImageTagProperties WHERE property = 'tagRegion'"
        wait_until(lambda: len(digikam.query(drawn)) == 2 * len(faces) + 3)
        for name, wanted in faces.items():
            date, texts, boxes = digikam.shown(name)
            plain_date, plain_texts, _ = digikam.shown(f"plain-{name}")
            assert boxes == {face.name: face.box for face in wanted}
            assert abs(date - plain_date) < timedelta(seconds=1), name
            # With EXIF alone, digiKam showed the comment where it now shows the caption.
            assert {CAPTION, CREATOR, RIGHTS, *plain_texts} - {COMMENT} <= texts
        digikam.give_all_one_star()
        wait_until(lambda: all(tags.get("Rating") == 1 for tags in read_tags(exiftool, *every)))

    assert "Description" not in read_tags(exiftool, harmed)[0]
    for old, new in zip(before, read_tags(exiftool, *ours), strict=True):
        assert {key: old[key] for key in FIELDS.split() if key in old}.items() <= new.items()
        assert new["RegionInfo"]["RegionList"][0]["Name"] == "Ann Lee"
        assert old.get("CreateDate", "")[:19] == new.get("CreateDate", "")
    # Our names are now in the photos too, and are still no evidence.
    assert [(read(path).caption, read(path).regions) for path in ours] == [
        (c, ()) for c in evidence
    ]
    route = Route(photos, scan_photos(photos), None, short, None)
    for name, wanted in faces.items():
        for change in route.plan(name, Names(wanted)):
            assert not (change.added or change.removed)
            change.apply()
    assert {tags["Rating"] for tags in read_tags(exiftool, *photos.glob("[!h]*.xmp"))} == {1}
