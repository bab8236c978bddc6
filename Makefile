PYTHON ?= python3
BIN := .venv/bin
# uv fetches torch's several GB side by side. A confined worker can't save bytecode, so it is compiled now.
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --editable

.PHONY: start test lint lint-style lint-kit lint-katas benchmark

# A new workspace fails its first check, so only a status above 1 is an error.
start: .venv/installed
	$(BIN)/gptkata init workspace
	@$(BIN)/gptkata check step1 --dir workspace || [ $$? -eq 1 ]
	@printf '\nTo go on, run: . $(BIN)/activate && gptkata\n'

test: .venv/installed-dev
	$(BIN)/pytest -n auto --dist worksteal $(ARGS)

lint: lint-style lint-kit lint-katas

lint-style: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check --quiet .

# mypy finds a package by its folder's name, so it is shown the checkout through a link.
lint-kit: .venv/installed-dev
	mkdir -p .venv/mypy && ln -sfn "$(CURDIR)" .venv/mypy/gptkata
	cd .venv/mypy && MYPYPATH=. ../bin/mypy --config-file gptkata/pyproject.toml --explicit-package-bases \
		gptkata/__init__.py gptkata/cli.py gptkata/grader gptkata/benchmarks

lint-katas: .venv/installed-dev
	$(BIN)/mypy --explicit-package-bases --cache-dir .venv/mypy/katas --ignore-missing-imports solutions exercises

benchmark: .venv/installed-dev
	for name in run follow_ups audit training classroom; do $(BIN)/python benchmarks/$$name.py || exit; done

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv
	$(INSTALL) .
	touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) '.[dev]'
	touch $@
