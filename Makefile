VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: demo quick test compiled check wheels docs site constraints

demo: $(INSTALLED)
	$(BIN)/moda demo

quick: compiled
	$(BIN)/pytest --numprocesses 2 --dist loadgroup -m "not slow"

test: compiled
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

# Many tests start the command, which would compile every module anew where Python may not keep its bytecode.
compiled: $(INSTALLED)
	$(BIN)/python -m compileall -q moda_graph loaders models cypher

check: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheels: $(INSTALLED)
	$(BIN)/python .ci/wheels.py

docs: $(INSTALLED)
	$(BIN)/python docs/command_reference.py
	$(BIN)/python docs/table_reference.py
	$(MAKE) site

site: $(INSTALLED)
	$(BIN)/python docs/site_pages.py
	$(BIN)/zensical build --clean --strict

constraints: $(INSTALLED)
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version $(VERSION) --system-certs --upgrade \
		--no-header --no-annotate --quiet --output-file constraints.txt

$(INSTALLED): pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable ".[all,dev]"
	touch $@
