PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo kernels test lint benchmarks

demo: .venv/installed
	$(BIN)/orienteer demo

kernels: .venv/installed
	$(BIN)/python -c "from orienteer.worker import warm_up; warm_up()"

# Many tests wait on servers, so three at a time keep two cores busy.
test: .venv/installed-test kernels
	$(BIN)/pytest -n 3 --dist loadfile

lint: .venv/installed-test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/installed-benchmarks
	$(BIN)/python -m benchmarks $(NAMES)

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.txt --editable .
	touch $@

.venv/installed-%: .venv/installed
	$(BIN)/pip install --quiet --constraint requirements.txt --editable ".[$*]"
	touch $@
