# Each target creates .venv on first use. Inside a conda environment, pass BIN=$CONDA_PREFIX/bin instead.
PYTHON ?= python3
BIN ?= .venv/bin
# The two workers have a core each, so more threads would only fight.
PYTEST = OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile
ENVIRONMENT := $(if $(filter .venv/bin,$(BIN)),.venv/installed)

.PHONY: report quick test check lab bench refresh

report: $(ENVIRONMENT)  ## build/report.pdf, and each assignment's PDF and zip
	$(BIN)/course-report build $(ARGS)

quick: check  ## lint, types and the tests that run no real notebook
	$(PYTEST) -m "not slow" $(ARGS)

test: check  ## lint, types and every test, with a real build of the report
	$(PYTEST) $(ARGS)

check: $(ENVIRONMENT)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

lab: $(ENVIRONMENT)
	PATH="$(abspath $(BIN)):$$PATH" $(BIN)/jupyter lab --notebook-dir=. \
		--LabApp.default_url=/lab/tree/notebooks/start.ipynb $(ARGS)

bench: $(ENVIRONMENT)
	$(BIN)/python -m benchmarks $(ARGS)

refresh: $(ENVIRONMENT)  ## store one clean run's outputs in notebooks/ and figures/
	$(BIN)/course-report build
	for folder in notebooks/*/; do \
		name=$$(basename "$$folder"); [ -d "build/$$name" ] || continue; \
		cp "build/$$name"/*.ipynb "$$folder" && rm -rf "figures/$$name" || exit 1; \
		[ ! -d "build/$$name/figures" ] || cp -R "build/$$name/figures" "figures/$$name"; \
	done

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15) and "Python 3.11 to 3.14 is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet -c constraints.txt -e '.[dev]'
	touch $@
