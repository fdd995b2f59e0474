PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check $(PIP_FLAGS)
SIZE ?= 3B

.PHONY: demo live test test-edges test-all golden lint docs

demo: .venv/.base ## Show the starter fixtures from words to a grade, with no model
	@PATH="$$PWD/$(BIN):$$PATH" demo/show

live: .venv/.local ## Download SmolLM3-3B and run the starter fixtures on it, with no server
	model="$$($(BIN)/python tests/servers/small_models.py $(SIZE) --convert-only)" || exit; \
		PATH="$$PWD/$(BIN):$$PATH" demo/live -jobs 1 -temperature 0 -max-tokens 512 -timeout 1200 -model "$$model"

test: .venv/.dev ## All the tests that need only Python
	$(BIN)/python -m pytest -n auto --dist worksteal -m 'not edge'

test-edges: .venv/.dev ## The rest: a real model, AGE, the browser and the wheel
	$(BIN)/python -m pytest -n 2 --dist loadfile -m edge

test-all: test test-edges

golden: .venv/.dev ## Rewrite tests/golden/ after a verdict or the Cypher has changed on purpose
	$(BIN)/python -m tests.golden.sets

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.dev ## Rewrite the command reference from the program
	$(BIN)/python -m tests.command_reference > docs/commands.md

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "ftest needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml | $(BIN)/python
	$(INSTALL) -e .
	@touch $@

.venv/.local: pyproject.toml | $(BIN)/python
	$(INSTALL) -e '.[local]' gguf
	@touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(INSTALL) -e '.[age,local,dev]'
	@touch $@
