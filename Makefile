.PHONY: help replicate figures accept validate test run audit env lab article book test-book
.PHONY: lint bench lock clean ready unit-tests always

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1|/p' Makefile | awk -F '|' '{printf "%-10s %s\n", $$1, $$2}'

# ---- Which Python ----

# Activating the conda environment of environment.yml sets RMTLIB_CONDA. PYTHON= overrules it.
ifeq ($(if $(PYTHON),,$(RMTLIB_CONDA)),yes)
PY := "$$CONDA_PREFIX/bin/python"
SETUP :=
else
PY := .venv/bin/python
SETUP := .venv/.installed
endif

# If PYTHON= is not the interpreter that .venv was made from, .venv is made again.
identity = $(shell $(1) -c 'import sys; print(sys.base_prefix, sys.version)' 2>/dev/null)
ifdef PYTHON
ifneq ($(call identity,$(PYTHON)),$(call identity,.venv/bin/python))
.venv/pyvenv.cfg: always
endif
endif
PYTHON ?= python3

# The user's text travels in the environment, so that neither Make nor the shell interprets it.
unexport NB P PARTS JUPYTER_PATH MPLBACKEND PYTEST_ADDOPTS PYTHONSTARTUP
export USER_NB := $(value NB)
export USER_P := $(value P)
export USER_PARTS := $(value PARTS)
export USER_CWD := $(or $(value PWD),.)
export PYTHONPATH := $(CURDIR)$(if $(value PYTHONPATH),:$(value PYTHONPATH))
export JUPYTER_PREFER_ENV_PATH := 1

ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 VECLIB_MAXIMUM_THREADS=1
TOOLS := $(PY) -u -m tools
RUNS := build/runs

# The notebooks of one target run side by side. Several targets run strictly one after another.
CORES := $(shell getconf _NPROCESSORS_ONLN)
JOBS ?= $(shell echo $$(($(CORES) < 8 ? $(CORES) + 1 : 8)))
MAKEFLAGS += -j$(JOBS)
ifneq ($(word 2,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

# ---- Which notebooks ----

vpath %.ipynb notebooks $(wildcard notebooks/*/)
ALL := $(shell ls notebooks notebooks/*/ 2>/dev/null | sed -n 's/^\([A-Za-z0-9_-]*\)\.ipynb$$/\1/p')

# A word of NB= is a notebook's name, or its first words. Without NB=, the quick notebooks of the
# figures come last, to fill the cores.
named = $(or $(filter $(1),$(ALL)),$(filter $(1)_%,$(ALL)))
STEMS := $(foreach word,$(basename $(notdir $(value NB))),$(call named,$(word)))
STEMS := $(or $(STEMS),$(filter-out figure_%,$(ALL)) $(filter figure_%,$(ALL)))
RAN := $(STEMS:%=$(RUNS)/%/ran)
VALID := $(STEMS:%=$(RUNS)/%.valid)

# The notebooks whose figures the article shows. They also save them as PDF.
ARTICLE := $(sort $(shell sed -n 's|.*\.\./figures/\([a-z0-9_]*\).*|\1|p' docs/replication.md 2>/dev/null))
ARTICLE_RAN := $(ARTICLE:%=$(RUNS)/%/ran)
$(ARTICLE_RAN) run: export RMTLIB_FIGURE_FORMATS := png pdf

# A result is out of date when its notebook, the library or the environment has changed.
LIBRARY := $(shell find rmtlib/ -name '*.py' -o -name '*.pyi' -o -name '*.mplstyle') \
	$(wildcard requirements.lock) $(if $(SETUP),.venv/pyvenv.cfg)

# These targets trust no earlier result.
ifneq ($(filter replicate accept,$(MAKECMDGOALS)),)
$(RAN): always
endif
ifneq ($(filter replicate validate,$(MAKECMDGOALS)),)
$(VALID): always
endif

# ---- The pipeline: a rule for papermill and a rule for nbval, each on one notebook ----

# Stock kernels, on one BLAS thread, with the settings in tools/$(1).json and none of the user's.
kernel = $(ONE_THREAD) IPYTHONDIR="$$(pwd)/build/ipython/$(1)" MPLCONFIGDIR="$$(pwd)/build/matplotlib"
PAPERMILL = $(call kernel,papermill) RMTLIB_RECORDS="$$(pwd)/$$RUN/records" \
	$(PY) -m papermill -k python3 --no-progress-bar
NBVAL = $(call kernel,$$settings) PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 $(PY) -m pytest -q -p nbval.plugin \
	-p no:cacheprovider --nbval --nbval-current-env --nbval-sanitize-with tools/nbval.cfg

# Run the shell function `job` into the log $(1). Kernels that start together can pick the same
# port, and the loser starts again.
log_job = { job >$(1) 2>&1 || { grep -q 'Kernel died before replying' $(1) && job >$(1) 2>&1; }; }
progress = printf '%-10s %-30s %s\n' $(1) $* "$$(test -e $@ && echo ok || echo FAILED)"

# A failure leaves no target and lets the other notebooks run. The last step reports it.
$(RUNS)/%/ran: %.ipynb $(LIBRARY) | ready
	@rm -rf $(@D) && mkdir -p $(@D)
	@RUN=$(@D); \
	job() { $(PAPERMILL) $< $$RUN/output.ipynb --cwd $(<D) --execution-timeout 900 \
		-r figure_folder "$$(pwd)/$$RUN/figures" --no-request-save-on-cell-execute; }; \
	$(call log_job,$$RUN/log) && touch $@; \
	$(call progress,papermill)

# nbval draws the figures to see that they can be drawn, unless papermill has just done so.
$(RUNS)/%.valid: %.ipynb $(LIBRARY) | ready
	@rm -f $@ && mkdir -p $(@D)
	@settings=nbval; \
	if [ '$(MAKECMDGOALS)' = replicate -a $(RUNS)/$*/ran -nt $< ]; then settings=nbval-text; fi; \
	job() { $(NBVAL) $<; }; \
	$(call log_job,$(RUNS)/$*.nbval) && touch $@; \
	$(call progress,nbval)

SETTINGS := $(patsubst tools/%.json,build/ipython/%/profile_default/ipython_kernel_config.json, \
	$(wildcard tools/*.json))

# Refuse a wrong NB= or P=. Then compile the library and list the fonts once, not in every kernel.
ready: $(SETUP) $(SETTINGS)
	@$(TOOLS) check $(MAKECMDGOALS)
	@$(PY) -m compileall -qq rmtlib/ || true
	@$(call kernel,papermill) $(PY) -c 'import matplotlib.font_manager'

# These settings skip work that nobody sees: a second layout of each picture to crop it, and most
# searches for garbage, above all the one as a kernel exits. They leave no name in the notebook.
build/ipython/%/profile_default/ipython_kernel_config.json: tools/%.json
	@mkdir -p $(@D) && cp $< $@

replicate: ready $(RAN) $(VALID) ## Run every notebook, redraw figures/, validate, give the verdicts
	@$(TOOLS) replicate $(STEMS)

figures: ready $(RAN) ## Redraw figures/, from the notebooks whose source or library changed
	@$(TOOLS) figures $(STEMS)

accept: ready $(RAN) ## Make a fresh run the committed reference; NB=name for one notebook
	@$(TOOLS) accept $(STEMS)

validate: ready $(VALID) ## Strict nbval alone; NB=name for one notebook
	@$(TOOLS) validated $(STEMS)

test: unit-tests $(VALID) ## Unit tests, then nbval on what changed since it last passed
	@$(TOOLS) validated $(STEMS)

ifeq ($(MAKECMDGOALS),test)
$(VALID): | unit-tests
endif
unit-tests: ready
	@$(ONE_THREAD) $(PY) -m pytest -q -n auto --maxprocesses=8

# The folder is named after the shell's process, so that two runs at once keep apart.
run: ready ## One notebook into build/custom/: NB=theorem_2_2 P="n0=3000 activation=gelu"
	@export RUN=$(RUNS)/custom-$$$$; \
	trap 'rm -rf $$RUN' EXIT; trap 'exit 130' HUP INT TERM; \
	$(TOOLS) prepare $(STEMS) || exit; \
	job() { $(PAPERMILL) $$RUN/input.ipynb $$RUN/output.ipynb --cwd "$$USER_CWD" \
		-f $$RUN/parameters.yaml; }; \
	$(call log_job,$$RUN/log) && touch $$RUN/ran; \
	$(TOOLS) finish $(STEMS)

# ---- Reading ----

# The settings render the docs, and keep autosave from rewriting nbval's reference.
lab: $(SETUP) ## Read the notebooks in JupyterLab
	@exec $(PY) -m jupyterlab --LabApp.default_url=/lab/tree/notebooks/index.ipynb \
		--LabApp.app_settings_dir="$$(pwd)/.jupyter"

article: .venv/.book-installed $(ARTICLE_RAN) ## The article with its proofs, as build/article.pdf
	@$(TOOLS) held $(ARTICLE)
	@.venv/bin/python -m docs.article.build

book: article ## A static site of the notebooks, article, manual and API, in build/book/
	@.venv/bin/python -m docs.book.build

# ---- Development ----

test-book: book ## Try the book in a browser, and test the text of the PDF
	@.venv/bin/python -m pytest -q docs/tests

audit: $(SETUP) ## Test the checks; takes NB= and PARTS="faults predictions seeds sweep"
	@$(ONE_THREAD) $(PY) -u -m tests.audit $(JOBS)

bench: $(SETUP) ## Speed and memory targets, as ratios within one run
	@$(ONE_THREAD) $(PY) -m benchmarks

# What ruff and mypy report depends on their versions, so they come from the lock even under conda.
lint: .venv/.installed ## ruff on code, tests and notebooks; mypy on rmtlib and tools
	.venv/bin/python -m ruff check
	.venv/bin/python -m ruff format --check
	.venv/bin/python -m mypy

clean: ## Remove build/ and the caches; keep .venv
	rm -rf build dist .hypothesis .mypy_cache .pytest_cache .ruff_cache
	find benchmarks docs notebooks rmtlib tests tools \( -name __pycache__ -o -name .ipynb_checkpoints \) \
		-prune -exec rm -rf {} +

# ---- Set-up ----

INSTALL := .venv/bin/python -m pip install --quiet --disable-pip-version-check --no-deps

env: .venv/.installed ## Make .venv from the lock

.venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"Python 3.11 or later is needed: try make PYTHON=python3.12")'
	$(PYTHON) -m venv --clear .venv

.venv/.installed: .venv/pyvenv.cfg requirements.lock pyproject.toml
	$(INSTALL) -r requirements.lock
	$(INSTALL) --no-build-isolation -e .
	@touch $@

.venv/.book-installed: .venv/.installed docs/book/requirements.lock
	$(INSTALL) -r docs/book/requirements.lock
	@touch $@

# Left out: an optional URL checker of jsonschema, whose import costs every papermill process seconds.
COMPILE := build/uv/bin/uv pip compile --quiet --universal --python-version 3.11 \
	--no-emit-package rfc3987-syntax --no-header --no-annotate

lock: ## Rewrite the two locks from pyproject.toml
	$(PYTHON) -m venv build/uv
	build/uv/bin/python -m pip install --quiet uv
	$(COMPILE) --all-extras pyproject.toml -o requirements.lock
	$(COMPILE) --group book --constraint requirements.lock -o docs/book/requirements.lock
