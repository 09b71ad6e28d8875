PYTHON ?= python3
CORES ?= all
ARGS ?=
DATA ?= data
MINUTES ?= 30
BIN := .venv/bin

.PHONY: run redraw test test-demo test-slurm fuzz lint speed

run: .venv/.installed
	$(BIN)/shapecode run --cores $(CORES) $(ARGS)

redraw: .venv/.installed
	$(BIN)/shapecode redraw --cores $(CORES) $(ARGS)

test: .venv/.installed-dev
	$(BIN)/pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder $(ARGS)

test-demo: .venv/.installed-dev
	$(BIN)/pytest -m demo $(ARGS)

test-slurm: .venv/.installed-dev
	$(BIN)/pytest -m slurm $(ARGS)

fuzz: .venv/.installed-dev
	$(BIN)/python tests/fuzz.py results/fuzz --minutes $(MINUTES)

speed: .venv/.installed-dev
	$(BIN)/pip install --quiet --requirement envs/requirements-peers.txt
	$(BIN)/python benchmarks/speed.py "$(DATA)/ModelNet10"
	$(BIN)/python benchmarks/clouds.py "$(DATA)/ModelNet10"
	$(BIN)/python benchmarks/library_speed.py encode "$(DATA)"
	$(BIN)/python benchmarks/library_speed.py search "$(DATA)"

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow tests/toys
	$(BIN)/snakemake --lint

.venv/.installed: pyproject.toml envs/requirements.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11, 4) or sys.exit("Needs Python 3.11.4 or newer: make PYTHON=...")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement envs/requirements.txt --editable .
	touch $@

.venv/.installed-dev: .venv/.installed envs/requirements-dev.txt
	$(BIN)/pip install --quiet --requirement envs/requirements-dev.txt
	touch $@
