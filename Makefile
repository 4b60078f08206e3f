# `make` sets everything up and runs the pipeline. `make ci` is all that a CI system needs.
PYTHON ?= python3
VENV ?= .venv
export PATH := $(abspath $(VENV))/bin:$(PATH)
BIN := $(VENV)/bin

.PHONY: repro gate ci
repro: $(VENV)/requirements.done | .git
	$(BIN)/dvc repro

# BASE is a git revision; FORMAT is --markdown or --json. Only the verdict goes to standard output.
gate: $(VENV)/requirements.done
	@git -c core.quotePath=off ls-files '*.dvc' | while read -r table; do \
		$(BIN)/dvc status --quiet "$$table" || $(BIN)/dvc pull "$$table" >&2 || exit 2; \
	done
	@$(BIN)/python -m nearline gate --reproduce $(FORMAT) $(BASE)

# A project made by `nearline init` has no tests, and so no dev.mk.
.PHONY: check
check: $(VENV)/requirements.done
ci: check gate

$(VENV)/requirements.done: requirements.txt
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11+ is needed: make PYTHON=...")'
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --requirement requirements.txt
	touch $@

# DVC needs a repository, which a source archive lacks.
.git:
	git init --quiet --initial-branch=main

-include dev.mk
