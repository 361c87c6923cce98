PYTHON ?= python3
BIN := .venv/bin
LOCK := uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --fork-strategy fewest --no-header --no-annotate

.PHONY: demo test lint wheel accuracy bench models docs lock

demo: .venv/installed
	@$(BIN)/precedent demo

test: .venv/installed-dev
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel: .venv/installed
	rm -rf dist
	$(BIN)/pip wheel --quiet --no-deps --wheel-dir dist .

accuracy: .venv/installed-dev
	$(BIN)/python -m benchmarks.skull_accuracy
	$(BIN)/python -m benchmarks.skull_training
	$(BIN)/python -m benchmarks.nnd_uci
	$(BIN)/python -m benchmarks.spine_accuracy
	$(BIN)/python -m benchmarks.vessel_accuracy
	$(BIN)/python -m benchmarks.prediction_accuracy
	$(BIN)/python -m benchmarks.kills

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks.skull_speed
	$(BIN)/python -m benchmarks.spine_speed
	$(BIN)/python -m benchmarks.vessel_speed
	$(BIN)/python -m benchmarks.growth
	$(BIN)/python -m benchmarks.features
	$(BIN)/python -m benchmarks.limits
	$(BIN)/python -m benchmarks.web_speed
	$(BIN)/python -m benchmarks.pacs_speed
	$(BIN)/python -m benchmarks.search_speed

models: .venv/installed
	$(BIN)/pip install --quiet --editable '.[training]'
	$(BIN)/python -m training $(DATA)

docs: .venv/installed
	$(BIN)/python -m precedent.cli.reference > docs/commands.md

lock:
	$(LOCK) -o requirements.txt
	$(LOCK) --extra dev -c requirements.txt -o requirements-dev.txt

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/pip install --quiet -r requirements-dev.txt
	touch $@
