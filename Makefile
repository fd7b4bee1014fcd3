PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench parts

demo: .venv/.has-base
	@$(BIN)/readback demo

test: .venv/.has-test
	$(BIN)/python -m pytest

lint: .venv/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.has-bench .parts/mitmproxy/.done
	@$(BIN)/python benchmarks/proxy.py

# The real FHIR servers that some tests need. Medplum's router needs Node 20 or later.
parts: .parts/sekmet/.done .parts/medplum/.done

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Readback needs Python 3.11+: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.$(if $(filter base,$*),,[$*])'
	@touch $@

# These pin libraries of their own, so each gets its own environment.
.parts/%/.done: tests/parts/%.txt
	$(PYTHON) -m venv --clear $(@D)
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@

.parts/medplum/.done: tests/parts/medplum/package.json
	mkdir -p $(@D) && cp $< $(@D)
	cd $(@D) && npm install --no-audit --no-fund --ignore-scripts --loglevel=error
	@touch $@
