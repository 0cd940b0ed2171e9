PYTHON ?= python3

# An active conda environment made from environment.yml is used as it is; otherwise .venv.
ifneq ($(shell test -n "$$CONDA_PREFIX" && ls "$$CONDA_PREFIX"/conda-meta/nbval-*.json \
               "$$CONDA_PREFIX"/conda-meta/papermill-*.json >/dev/null 2>&1 && echo yes),)
PY := "$$CONDA_PREFIX/bin/python"
SETUP :=
else
PY := .venv/bin/python
SETUP := .venv/.installed
endif

# The user's text travels in the environment, so neither Make nor the shell interprets it.
unexport NB P PARTS JUPYTER_PATH
export USER_NB := $(value NB)
export USER_P := $(value P)
export USER_PARTS := $(value PARTS)
export USER_CWD := $(or $(value PWD),.)
export PYTHONPATH := $(CURDIR)$(if $(value PYTHONPATH),:$(value PYTHONPATH))
export JUPYTER_PREFER_ENV_PATH := 1

ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 VECLIB_MAXIMUM_THREADS=1
RUNNER := exec $(PY) -m rmtlib.replication --notebooks="$$USER_NB" --parameters="$$USER_P"

.PHONY: help replicate test validate accept run audit env lab book lint bench lock clean
.NOTPARALLEL:

help: ## List the targets
	@sed -n 's/^\([a-z]*\):.*## /\1|/p' Makefile | awk -F '|' '{printf "%-10s %s\n", $$1, $$2}'

replicate: $(SETUP) ## Run every notebook, redraw figures/, validate, give the verdicts
	@$(RUNNER) replicate

test: $(SETUP) ## Unit tests, notebook hygiene and strict nbval
	@$(ONE_THREAD) $(PY) -m pytest -q -n auto --maxprocesses=8
	@$(RUNNER) validate

validate: $(SETUP) ## Strict nbval alone; NB=name for one notebook
	@$(RUNNER) validate

accept: $(SETUP) ## Make a fresh run the committed reference; NB=name for one notebook
	@$(RUNNER) accept

run: $(SETUP) ## One notebook into build/custom/: NB=theorem_2_2 P="n0=3000 activation=gelu"
	@$(RUNNER) --cwd="$$USER_CWD" run

audit: $(SETUP) ## Planted faults, other seeds, other parameters; PARTS="faults seeds sweep"
	@$(RUNNER) --parts="$$USER_PARTS" audit

env: .venv/.installed ## Make .venv from the lock

# The settings render the docs, and keep autosave from rewriting nbval's reference.
lab: $(SETUP) ## Read the notebooks in JupyterLab
	@exec $(PY) -m jupyterlab --LabApp.default_url=/lab/tree/notebooks/index.ipynb \
		--LabApp.app_settings_dir="$$(pwd)/.jupyter"

book: .venv/.book-installed ## A static site of the notebooks, report, manual and API, in build/book/
	@.venv/bin/python docs/book/build.py

lint: $(SETUP) ## ruff on code, tests and notebooks; mypy on rmtlib
	$(PY) -m ruff check
	$(PY) -m ruff format --check
	$(PY) -m mypy

bench: $(SETUP) ## Speed and memory targets, as ratios within one run
	@$(ONE_THREAD) $(PY) -m benchmarks

# Left out: an optional URL checker of jsonschema, whose import costs every runner process seconds.
lock: ## Rewrite the two locks from pyproject.toml
	$(PYTHON) -m venv build/uv
	build/uv/bin/python -m pip install --quiet uv
	build/uv/bin/uv pip compile --quiet --universal --python-version 3.11 --all-extras \
		--no-emit-package rfc3987-syntax --no-header --no-annotate pyproject.toml -o requirements.lock
	build/uv/bin/uv pip compile --quiet --universal --python-version 3.11 --group book \
		--constraint requirements.lock --no-emit-package rfc3987-syntax --no-header --no-annotate \
		-o docs/book/requirements.lock

clean: ## Remove build/ and the caches; keep .venv
	rm -rf build dist .hypothesis .mypy_cache .pytest_cache .ruff_cache
	find benchmarks docs notebooks rmtlib tests \( -name __pycache__ -o -name .ipynb_checkpoints \) \
		-prune -exec rm -rf {} +

.venv/.installed: requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"Python 3.11 or later is needed: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --disable-pip-version-check --no-deps -r requirements.lock
	.venv/bin/python -m pip install --quiet --disable-pip-version-check --no-deps --no-build-isolation -e .
	@touch $@

.venv/.book-installed: .venv/.installed docs/book/requirements.lock
	.venv/bin/python -m pip install --quiet --disable-pip-version-check --no-deps -r docs/book/requirements.lock
	@touch $@
