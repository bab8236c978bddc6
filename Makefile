PYTHON ?= python3
TORCH ?= torch==2.13.0
BIN := .venv/bin

.PHONY: start test lint benchmark

# A new workspace fails its first check, so only a status above 1 is an error.
start: .venv/installed
	$(BIN)/gptkata init workspace
	@$(BIN)/gptkata check step1 --dir workspace || [ $$? -eq 1 ]
	@printf '\nTo go on, run: . $(BIN)/activate && gptkata\n'

test: .venv/installed-dev
	$(BIN)/pytest -n auto $(ARGS)

# mypy finds a package by its folder's name, so it is shown the checkout through a link.
lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check --quiet .
	mkdir -p .venv/mypy && ln -sfn "$(CURDIR)" .venv/mypy/gptkata
	cd .venv/mypy && MYPYPATH=. ../bin/mypy --config-file gptkata/pyproject.toml --explicit-package-bases \
		gptkata/__init__.py gptkata/cli.py gptkata/grader gptkata/benchmarks
	$(BIN)/mypy --explicit-package-bases --cache-dir .venv/mypy/katas --ignore-missing-imports solutions exercises

benchmark: .venv/installed-dev
	$(BIN)/python benchmarks/run.py $(ARGS)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet $(TORCH)
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
