# Targets for working on nearline itself. `nearline init` does not copy this file.
.PHONY: test lint bench pins
repro: $(VENV)/package.done
check: test lint

test: $(VENV)/requirements-dev.done
	NEARLINE_OFFLINE=1 $(BIN)/python -m pytest --numprocesses=auto --dist=worksteal

lint: $(VENV)/requirements-dev.done
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/requirements-bench.done
	$(BIN)/python -m benchmarks $(ONLY)

# Brings the pins in line with pyproject.toml, with uv. MOVE=--upgrade takes the newest versions.
RESOLVE = uv pip compile pyproject.toml --universal --python-version 3.11 --quiet --no-header \
	--no-annotate $(MOVE)
pins:
	mkdir -p build
	cp requirements.txt build/runtime.txt
	grep -h == requirements.txt requirements-dev.txt > build/dev.txt
	$(RESOLVE) --output-file build/runtime.txt
	$(RESOLVE) --output-file build/dev.txt --all-extras --group dev --constraints build/runtime.txt
	{ echo '# Every package that a run needs, pinned.'; cat build/runtime.txt; } > requirements.txt
	{ echo '# Tests, linters and the optional extras, pinned.'; echo '--requirement requirements.txt'; \
		grep -vxFf build/runtime.txt build/dev.txt; } > requirements-dev.txt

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
