# `make demo` and `make test` each set up all that they need in .venv.
PYTHON ?= $(shell for python in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$python && break; done)
BIN := .venv/bin

.PHONY: demo test test-slow lint docs extras base-image

demo: .venv/has-package
	@$(BIN)/ascientist demo

# The workers fill the cores already, and numerical libraries' idle threads would spin beside them.
test: .venv/has-test
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal -m "not slow"

test-slow: .venv/has-test
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 -m slow

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# A broken link or anchor is a warning, and so fails the build. The site opens at site/index.html.
docs: .venv/has-docs
	$(BIN)/python scripts/reference.py --check
	$(BIN)/sphinx-build --quiet --fresh-env --fail-on-warning docs site

extras: .venv/has-test
	$(BIN)/python scripts/resolve_extras.py

base-image:
	scripts/base-image

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "ascientist needs Python 3.11 or later. Install it, or name it: make PYTHON=..."; exit 2; }
	$(PYTHON) -m venv .venv

.venv/has-package: pyproject.toml | $(BIN)/pip
	@echo "Installing ascientist into .venv. This takes a minute or two."
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/has-test .venv/has-lint .venv/has-docs: .venv/has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	@# The tests bring an MCP server that asks for no token, and that would start with every JupyterLab.
	@rm -f .venv/etc/jupyter/jupyter_server_config.d/jupyter_server_mcp.json
	@touch $@ .venv/has-package
