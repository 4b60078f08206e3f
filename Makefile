# `make` sets everything up and runs the pipeline. `make ci` is all that a CI system needs.
PYTHON ?= python3
VENV ?= .venv
export PATH := $(abspath $(VENV))/bin:$(PATH)
BIN := $(VENV)/bin
WHEEL := $(wildcard vendor/nearline-*.whl)

.PHONY: repro gate check ci repository
repro: $(VENV)/requirements.done repository
	@$(BIN)/python -m nearline.project.pull
	$(BIN)/dvc repro

# BASE is a git revision; FORMAT is --markdown or --json. Only the verdict goes to standard output.
gate: $(VENV)/requirements.done
	@$(BIN)/python -m nearline gate --reproduce $(FORMAT) $(BASE)

# What CI runs before the gate. dev.mk, if there is one, can add tests to it.
check: $(VENV)/requirements.done
ci: check gate

# The wheel is forced in, because pip would keep another build that has the same version number.
$(VENV)/requirements.done: requirements.txt $(WHEEL)
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11+ is needed: make PYTHON=...")'
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --requirement requirements.txt
	$(if $(WHEEL),$(BIN)/python -m pip install --quiet --force-reinstall --no-deps $(WHEEL))
	touch $@

# DVC needs a git repository that tracks this folder, which a source archive lacks.
repository:
	@if ! git rev-parse --git-dir >/dev/null 2>&1 || git check-ignore --quiet dvc.yaml; then \
		git init --quiet --initial-branch=main; \
	fi

-include dev.mk
