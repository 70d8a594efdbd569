"""Cached machine code follows the source, and no cache is needed."""

import os
import subprocess
import sys

import pytest

FILES = {
    "__init__.py": "",
    "settings.py": "from collections import namedtuple\n"
    "STEP = 10\nPoint = namedtuple('Point', 'x y')\n",
    "unrelated.py": "OTHER = 1\n",
    "inner.py": "from mildml.compiling import compiled\n"
    "@compiled(nogil=True)\ndef double(x):\n    return 2 * x\n",
    "outer.py": "from mildml.compiling import compiled\n"
    "from kernels import inner, unrelated\nfrom kernels.settings import STEP\n"
    "@compiled\ndef doubled(x):\n    return inner.double(x)\n"
    "@compiled\ndef stepped(x):\n    return x + STEP\n"
    "@compiled\ndef across(point):\n    return point.x\n",
}
PROGRAM = """
from kernels.outer import across, doubled, stepped
from kernels.settings import Point
print(doubled(1), stepped(1), across(Point(x=1, y=2)))
print(sum(len(function.stats.cache_hits) for function in (doubled, stepped, across)))
"""


@pytest.fixture
def package(tmp_path):
    (tmp_path / "kernels").mkdir()
    for name, source in FILES.items():
        (tmp_path / "kernels" / name).write_text(source)
    return tmp_path / "kernels"


def run(package, **variables):
    """The three results, and how many of the functions came from the cache."""
    environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"} | variables
    command = [sys.executable, "-B", "-c", PROGRAM]
    output = subprocess.check_output(command, cwd=package.parent, env=environment, text=True)
    return tuple(output.splitlines())


def edit(file, old, new):
    file.write_text(file.read_text().replace(old, new))


def test_only_an_edit_to_what_a_function_uses_compiles_it_again(package):
    assert run(package) == ("2 11 1", "0")
    edit(package / "unrelated.py", "1", "2")
    assert run(package) == ("2 11 1", "3")
    edit(package / "inner.py", "2 * x", "3 * x")
    edit(package / "settings.py", "10", "20")
    edit(package / "settings.py", "x y", "y x")
    assert run(package) == ("3 21 1", "0")


def test_a_read_only_install_without_a_home_runs(package):
    # A file where a folder must go stops even root.
    blocked = package / "__pycache__"
    blocked.touch()
    home = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(blocked))
    assert run(package, **home) == ("2 11 1", "0")
