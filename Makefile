# Each target sets up what it needs in .venv. TORCH=cpu installs the much smaller CPU build of torch.
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
PIP := $(BIN)/python -m pip install --disable-pip-version-check --constraint constraints.txt

.PHONY: demo run test lint install

demo: $(INSTALLED)
	@$(BIN)/inbox-papers demo $(if $(PAPERS),--papers "$(PAPERS)")

run: $(INSTALLED)
	@$(BIN)/inbox-papers serve $(if $(PORT),--port $(PORT))

# The tests start hundreds of processes, which go faster with cached bytecode and one thread each.
# They also wait on servers, so three at a time keep two cores busy.
# Each takes a whole file, in the order of tests/conftest.py, so that what a file's tests share is set up once.
# TESTS chooses them by their marks, and ALL=1 takes all.
TESTS ?= $(if $(ALL),,not long and not longest)
test: $(INSTALLED)
	PYTHONDONTWRITEBYTECODE= OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder -m "$(TESTS)"

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("Python 3.11 or newer is needed. Name one: make PYTHON=python3.12" if sys.version_info < (3, 11) else 0)'
# Making it again with another Python would mix the two.
	[ -x $(BIN)/pip ] && $(BIN)/python -c pass || $(PYTHON) -m venv --clear .venv
ifeq ($(TORCH),cpu)
	$(PIP) --no-deps --index-url https://download.pytorch.org/whl/cpu torch
endif
	$(PIP) --editable '.[dev]'
	@touch $@
