PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint models digikam

demo: .venv/base
	$(BIN)/mildml demo

test: .venv/dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# digiKam reads an export and writes back. Needs Debian's digikam, dbus, xvfb and xdotool.
digikam: .venv/dev
	DIGIKAM=1 xvfb-run --auto-servernum --server-args="-noreset -screen 0 1280x1024x24" \
		$(BIN)/pytest tests/archive/test_digikam.py

# The two sface models, for tests and benchmarks. Tests that need them skip without them.
models: .venv/base
	$(BIN)/python -m tests.fetch_models .models

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[demo]"
	touch $@

.venv/dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/base
