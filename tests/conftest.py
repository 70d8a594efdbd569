import os
import shutil
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).parents[1]

UNTIMED = {"deadline": None, "suppress_health_check": [HealthCheck.too_slow]}
settings.register_profile("seeded", derandomize=True, max_examples=50, database=None, **UNTIMED)
settings.load_profile("seeded")

# A script's background jobs ignore Ctrl-C, and so would the commands that tests interrupt.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


def required(found, what):
    """A bare machine may lack a tool; CI may not."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")
    return found


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the outside data sets are absent")
    return folder


@pytest.fixture(scope="session")
def exiftool():
    return required(shutil.which("exiftool"), "ExifTool")


@pytest.fixture(scope="session")
def exiv2():
    return required(shutil.which("exiv2"), "exiv2")


@pytest.fixture(scope="session")
def darktable():
    return required(shutil.which("darktable-cli"), "darktable")


@pytest.fixture(scope="session")
def chromium():
    return required(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")


@pytest.fixture(scope="session")
def models():
    """The folder that `make models` fills with YuNet and SFace."""
    folder = ROOT / ".models"
    return required(len(list(folder.glob("*.onnx"))) >= 2 and folder, "The sface model pair")
