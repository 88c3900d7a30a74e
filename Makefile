PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -rsfE --numprocesses 2 --dist worksteal --durations 15

.PHONY: install comet demo test test-slow lint translations lock

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else \
		"errpara needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	@touch $@

# COMET needs older libraries than errpara, so it has a Python of its own.
comet: .venv-comet/installed

.venv-comet/installed:
	$(PYTHON) -m venv .venv-comet
	.venv-comet/bin/pip install unbabel-comet==2.2.7 sentencepiece==0.2.0 'setuptools<81' \
		$$(grep '^torch==' constraints.txt)
	@touch $@

demo: install
	$(BIN)/errpara demo $(ARGS)

test: install
	$(PYTEST) -m 'not slow' $(ARGS)

test-slow: install
	$(PYTEST) -m slow $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	ERRPARA_HOME=.cache/home $(BIN)/mypy
	$(BIN)/lint-imports

# The workers' pages. Needs gettext.
translations: install
	$(BIN)/django-admin makemessages --all --no-location --no-obsolete --no-wrap \
		$(addprefix --ignore=,errpara tests benchmarks)
	$(BIN)/django-admin compilemessages --ignore='.*'

# Needs uv. The file names versions only, for every platform.
lock:
	uv pip compile pyproject.toml --extra dev --extra gpu --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file constraints.txt
