# Each target sets up what it needs: a virtual environment, the VM, and a JDK 25 if there is none.

PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo test test-all jtreg lint bench wheel docs clean

demo: $(INSTALLED)
	$(BIN)/samovar run examples/Mandelbrot.java

test: SELECTION = -m 'not external and not long'
test test-all: $(INSTALLED)
	$(BIN)/samovar run -version
	$(BIN)/pytest --numprocesses auto $(SELECTION) $(ARGS)

jtreg: $(INSTALLED)
	$(BIN)/python -m tests.jtreg $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks $(ARGS)

wheel: $(INSTALLED)
	$(BIN)/python -m build --wheel

docs: $(INSTALLED)
	$(BIN)/python -m samovar.toolchain.flag_table docs/flags.md

clean:
	rm -rf build dist

# Debian's Python has no ensurepip, so the environment may have to borrow the system's pip.
$(INSTALLED): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "samovar needs Python 3.11 or later")'
	$(BIN)/python -m pip --version >/dev/null 2>&1 || $(PYTHON) -m venv .venv >/dev/null 2>&1 || \
	  { $(PYTHON) -m venv --without-pip .venv && $(PYTHON) -m pip --python $(BIN)/python install --quiet pip; }
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@
