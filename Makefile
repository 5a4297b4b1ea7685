PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint benchmark clean

run: .venv/plain
	@$(BIN)/voxpath examples/tower.txt

test: .venv/dev
	$(BIN)/pytest

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: .venv/dev
	$(BIN)/python -m pip install --quiet dijkstra3d
	for part in contest engine scaling chunks; do $(BIN)/python benchmarks/$$part.py || exit; done

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/plain: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q src
	@touch $@

.venv/dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	$(BIN)/python -m compileall -q src
	@touch $@ .venv/plain

# Numba's cache misses edits to a helper in another file.
clean:
	find src -name '*.nb[ic]' -delete
