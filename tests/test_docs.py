import re
import shlex
from pathlib import Path

import click
import pytest

from mildml.cli import mildml

ROOT = Path(__file__).parents[1]
PAGES = {
    str(page.relative_to(ROOT)): page.read_text(encoding="utf-8")
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
}


def examples(text):
    return re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if examples(text)])
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    for example in examples(PAGES[page]):
        if "import torch" in example:
            pytest.importorskip("torch")
        exec(compile(example, page, "exec"), namespace)


@pytest.mark.parametrize("page", PAGES)
def test_commands_and_their_options_exist(page):
    for line in re.findall(r"(?:^ *|`)mildml ([a-z]+\b[^`\n#]*)", PAGES[page], re.MULTILINE):
        if re.search(
            rf"^mildml {re.escape(line)}", re.sub(r"(?s)```.*?```", "", PAGES[page]), re.M
        ):
            continue  # a sentence that starts with the project's name
        words, command = shlex.split(line.rstrip("\\")), mildml
        while isinstance(command, click.Group) and words and not words[0].startswith("-"):
            command = command.commands[words.pop(0)]
        known = {flag for p in command.params for flag in (*p.opts, *p.secondary_opts)}
        assert set(re.findall(r"--[a-z-]+", line)) <= known | {"--help"}, line


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", PAGES[page]):
        assert (ROOT / page).parent.joinpath(target).exists(), target
