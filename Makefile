PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
ARGS ?=
SUITE ?= speed
MUSIC := apps/musicgalaxy

.PHONY: run music test test-coterie test-music lint docs benchmark reproduce

run: $(VENV)/.installed-all
	$(BIN)/coterie detect $(or $(ARGS),--example les-miserables)

music: $(VENV)/.installed-music
	$(BIN)/musicgalaxy $(or $(ARGS),demo)

# ARGS picks among Coterie's tests. `make test-music ARGS=...` picks among MusicGalaxy's.
test: test-coterie $(if $(ARGS),,test-music)

test-coterie: $(VENV)/.installed-test
	$(BIN)/python -m pytest $(ARGS)

test-music: $(VENV)/.installed-music-test
	cd $(MUSIC) && "$(abspath $(BIN))/python" -m pytest $(ARGS)

lint: $(VENV)/.installed-dev $(VENV)/.installed-music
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

# Coterie is named too, so that pip takes it from this checkout.
$(VENV)/.installed-music $(VENV)/.installed-music-test: pyproject.toml $(MUSIC)/pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable . \
		--editable "$(MUSIC)$(if $(filter %-test,$@),[test])"
	@touch $@
