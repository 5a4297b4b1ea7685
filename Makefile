PYTHON ?= python3
LINT_JOBS ?= 2
BIN := .venv/bin
CORE_FILES := $(wildcard core/*.h core/*.cpp core/*/*.h core/*/*.cpp)
# The folders are listed too, so that removing a file also starts a build.
CORE := CMakeLists.txt $(CORE_FILES) $(sort $(dir $(CORE_FILES)))

.PHONY: run test lint benchmark compiler clean

run:
	@$(PYTHON) src/voxpath/judge.py examples/tower.txt

# Tests start many processes, and each would compile the source again if bytecode is switched off.
test: .venv/built
	@$(BIN)/python -m compileall -q src
	$(BIN)/pytest --numprocesses auto --dist loadgroup

lint: .venv/built
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/clang-format --dry-run --Werror $(CORE_FILES)
	ls $(filter %.cpp,$(CORE_FILES)) | xargs -n 1 -P $(LINT_JOBS) $(BIN)/clang-tidy --quiet -p build/core

benchmark: .venv/built
	$(BIN)/python -m pip install --quiet dijkstra3d diplib w9-pathfinding tcod pyastar2d
	for part in processes engine flat_maps threads slow_queries frames game_calls clearance centrelines walkers any_angle excess bias scaling chunks chunks_any_angle; do \
	    $(BIN)/python benchmarks/$$part.py || exit; done

compiler:
	@command -v $(firstword $(CXX)) >/dev/null || command -v c++ >/dev/null || { \
	    echo "This needs a C++20 compiler, such as g++ or clang++, and found none." \
	         "'make run' needs only Python." >&2; exit 1; }

.venv/tools: pyproject.toml | compiler
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet 'nanobind>=3.1,<4' 'scikit-build-core>=1.2' cmake ninja
	@touch $@

# The build folder is kept, so after an edit only what changed is compiled again.
.venv/built: .venv/tools $(CORE) | compiler
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/python -m pip install --quiet --no-build-isolation \
	    --config-settings build-dir=build/core --editable '.[dev]'
	@touch $@

clean:
	rm -rf .venv build
