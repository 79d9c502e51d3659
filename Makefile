# Each target sets up what it needs. The Python ones need only Python 3.11 or newer.

VENV ?= .venv
BIN := $(VENV)/bin
EXTENSION := vscode-extension
VSIX := dist/shapelens.vsix
PYTEST_FLAGS ?=
PYTHON ?= $(shell for python in python3 python python3.14 python3.13 python3.12 python3.11; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$python && break; done)

# Installs share one environment, so they must not overlap.
.NOTPARALLEL:
.PHONY: help demo server test lint vsix test-editors screenshot

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-13s %s\n", $$1, $$2 }' Makefile

demo: server ## Show a model and a training script with their shapes, then a caught bug
	@printf '\n$$ shapelens show examples/transformer.py\n\n'
	@$(BIN)/shapelens show examples/transformer.py
	@printf '\n$$ shapelens show examples/train.py\n\n'
	@$(BIN)/shapelens show examples/train.py
	@printf '\n$$ shapelens check examples/bugs/classifier.py\n\n'
	@$(BIN)/shapelens check examples/bugs/classifier.py; test $$? -eq 1
	@printf '\nThat bug is there on purpose. Now try your own model: %s show FILE\n' '$(BIN)/shapelens'

server: $(VENV)/.has-server ## Install shapelens into .venv, without torch

test: $(VENV)/.has-test ## Run every test that needs no editor
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --dist loadgroup $(PYTEST_FLAGS)

lint: $(VENV)/.has-lint $(EXTENSION)/node_modules/.package-lock.json ## Check style and types (needs Node.js)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	cd $(EXTENSION) && npm run --silent lint

vsix: $(EXTENSION)/node_modules/.package-lock.json | $(BIN)/pip ## Build the VS Code extension (needs Node.js)
	rm -rf $(EXTENSION)/bundled
	mkdir -p $(dir $(VSIX))
	$(BIN)/python -m pip wheel --quiet --no-deps --wheel-dir $(EXTENSION)/bundled .
	cd $(EXTENSION) && npm run --silent package -- --out ../$(VSIX)

test-editors: $(VENV)/.has-editors vsix ## Test in real editors (needs code-server, Chromium and Neovim)
	$(BIN)/pytest tests/editors $(PYTEST_FLAGS)

screenshot: test-editors ## Renew the pictures in the README
	cp build/editors/vscode.png build/editors/panel.png docs/images/

$(BIN)/pip:
	$(or $(PYTHON),$(error shapelens needs Python 3.11 or newer. Install it, or name it: make PYTHON=/path/to/python)) -m venv $(VENV)

$(VENV)/.has-server: pyproject.toml | $(BIN)/pip
	@echo 'Installing shapelens into $(VENV) ...'
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@$(BIN)/python -m compileall -q server shape_engine operator_specs
	@touch $@

$(VENV)/.has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --disable-pip-version-check --editable '.[$*]'
	@touch $@ $(VENV)/.has-server

$(EXTENSION)/node_modules/.package-lock.json: $(EXTENSION)/package-lock.json
	cd $(EXTENSION) && npm ci --ignore-scripts
