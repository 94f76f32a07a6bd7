# The newest Python that every library has wheels for; `python3` itself may be too new.
PYTHON ?= $(shell for minor in 14 13 12 11; do python3.$$minor -V >/dev/null 2>&1 && echo python3.$$minor && break; done)
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo test lint clean

demo: $(VENV)/.base
	$(BIN)/stetho app --demo

test: $(VENV)/.dev $(VENV)/.train $(if $(shell command -v npm),node_modules/.installed)
	$(BIN)/pytest $(ARGS)

lint: $(VENV)/.dev node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	npx eslint

# Numba does not notice when a kernel's helper changes in another file.
clean:
	find realtime offline -name '*.nb[ic]' -delete

$(BIN)/pip:
	$(if $(PYTHON),,$(error stetho needs Python 3.11 to 3.14, as ONNX Runtime has no build for 3.15. Install 3.14, as with `uv python install 3.14`))
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev,test]'
	@touch $@

# Intel Macs have no torch, and skip the tests that need it.
$(VENV)/.train: pyproject.toml | $(VENV)/.dev
	-$(BIN)/pip install --quiet --editable '.[train]' && touch $@

node_modules/.installed: package.json
	npm install --no-package-lock --no-audit --no-fund --loglevel=error
	@touch $@
