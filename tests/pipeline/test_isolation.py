import ctypes
import subprocess
import sys

import pytest

from mildml.errors import UnreadableFile
from mildml.pipeline.reading.isolation import in_worker
from tests.vision.scenes import pair, save_turned


def test_a_crash_costs_only_its_own_call():
    with pytest.raises(UnreadableFile, match="crashed the decoder"):
        in_worker(ctypes.string_at, 8, 8)
    assert in_worker(abs, -3) == 3


def test_verify_loads_no_decoder_itself_and_turns_a_portrait(tmp_path, models):
    save_turned(pair()[0], tmp_path / "a.heic", 1)
    pair()[0].rotate(90, expand=True).save(tmp_path / "b.tif")
    script = f"""
import sys
from mildml.cli import main
main(["verify", "a.heic", "b.tif", "--models", {str(models)!r}])
assert not {{"PIL", "pillow_heif", "tifffile", "cv2"}} & sys.modules.keys()
"""
    assert float(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)) > 0.99
