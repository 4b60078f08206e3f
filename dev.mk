# Targets for working on nearline itself. `nearline init` does not copy this file.
.PHONY: test lint bench
repro: $(VENV)/package.done
check: test lint

test: $(VENV)/requirements-dev.done
	NEARLINE_OFFLINE=1 $(BIN)/python -m pytest --numprocesses=auto

lint: $(VENV)/requirements-dev.done
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/requirements-bench.done
	$(BIN)/python -m benchmarks $(ONLY)

# The editable install adds the `nearline` command.
$(VENV)/package.done: pyproject.toml $(VENV)/requirements.done
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@

$(VENV)/requirements-dev.done: requirements-dev.txt $(VENV)/package.done
	$(BIN)/python -m pip install --quiet --requirement $<
	touch $@

$(VENV)/requirements-bench.done: benchmarks/requirements.txt $(VENV)/requirements-dev.done
	$(BIN)/python -m pip install --quiet --requirement $<
	touch $@
