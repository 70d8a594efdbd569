import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="sets XDG_CACHE_HOME")

SCRIPT = """
import sys
from mildml import find_names
assert [person.name for person in find_names("Ann Lee in Paris")] == ["Ann Lee"]
print(*sorted({"faker", "simplemma", "torch"} & set(sys.modules)))
"""


def packages_loaded(cache):
    environment = os.environ | {"XDG_CACHE_HOME": str(cache)}
    command = [sys.executable, "-c", SCRIPT]
    return subprocess.check_output(command, env=environment, text=True).split()


def test_tables_are_gathered_once_and_again_if_damaged(tmp_path):
    assert packages_loaded(tmp_path) == ["faker", "simplemma"]
    assert packages_loaded(tmp_path) == []
    file = next((tmp_path / "mildml").glob("captions-en-*"))
    whole = file.read_bytes()
    file.write_bytes(whole[:1000])
    assert packages_loaded(tmp_path) == ["faker", "simplemma"]
    assert file.read_bytes() == whole


def test_a_cache_that_cannot_be_written(tmp_path):
    (tmp_path / "not a folder").touch()
    assert packages_loaded(tmp_path / "not a folder") == ["faker", "simplemma"]
