PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

# With it, each process of a test run compiles mihenk and the tests anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: setup test test-live lint types imports bench demo demo-loop docs lock

setup: $(INSTALLED)
	$(BIN)/python scripts/ensure_browser.py

$(INSTALLED): pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements-dev.txt
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

test: setup
	$(BIN)/pytest --numprocesses auto --dist worksteal

# These tests install the programs that they need into .tools/.
test-live: setup
	$(BIN)/pytest -m live --timeout 1200

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

types: $(INSTALLED)
	$(BIN)/mypy

imports: $(INSTALLED)
	$(BIN)/lint-imports

demo: setup
	$(BIN)/python examples/staged.py review
	$(BIN)/python examples/staged.py challenge
	$(BIN)/python examples/posters/demo.py

demo-loop: setup
	$(BIN)/python examples/loop/demo.py

bench: setup
	status=0; for name in commit scan audit; do $(BIN)/python bench/$$name.py || status=1; done; \
		exit $$status

docs: $(INSTALLED)
	$(BIN)/python scripts/write_reference.py

lock: $(INSTALLED)
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --group dev \
		--no-header --no-annotate pyproject.toml --output-file requirements-dev.txt
