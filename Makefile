PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
ARGS ?=
SUITE ?= speed

.PHONY: run test lint docs benchmark reproduce

run: $(VENV)/.installed-all
	$(BIN)/coterie detect $(or $(ARGS),--example les-miserables)

test: $(VENV)/.installed-test
	$(BIN)/python -m pytest $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: $(VENV)/.installed-docs
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env --conf-dir docs . build/docs
	cp build/docs/README.html build/docs/index.html

benchmark: $(VENV)/.installed-benchmark
	$(BIN)/python -m benchmarks $(SUITE) $(ARGS)

reproduce: $(VENV)/.installed-all
	$(BIN)/python -m reproduce $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Coterie needs Python 3.11 or newer: run make PYTHON=/path/to/it")'
	$(PYTHON) -m venv $(VENV)

# One stamp for each extra, so that a target installs only what it needs.
$(VENV)/.installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[$*]"
	@touch $@
