PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
BASE ?= HEAD

.PHONY: test demo notes matrix bench bench-compare bench-report

test: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -q
	$(BIN)/pytest -q bench --benchmark-disable

demo: $(VENV)/.demo
	$(BIN)/python examples/demo.py

notes: $(VENV)/.dev
	$(BIN)/python examples/lecture_notes.py docs

# The oldest versions that setup.cfg allows, then the newest. Name interpreters with OLDEST= and NEWEST=.
OLDEST ?= python3.10
NEWEST ?= $(PYTHON)
matrix:
	.ci/matrix oldest $(OLDEST)
	.ci/matrix newest $(NEWEST)

bench: $(VENV)/.bench
	$(BIN)/pytest -q bench --benchmark-quiet --benchmark-max-time=0.3 --benchmark-min-rounds=3 $(ARGS)

bench-compare: $(VENV)/.dev
	$(BIN)/python -m bench.compare $(BASE)

bench-report: $(VENV)/.bench
	$(BIN)/python -m bench.report

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.%: setup.cfg pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
