PYTHON ?= python3
BIN := .venv/bin

# PyPI's PyTorch for Linux brings several GB of CUDA libraries. For the CPU build, see the README.
TORCH ?= torch==2.13.0

# Recordings that lie beside the checkout are used unless FAULTCL_DATA names others.
ifneq ($(wildcard ../shared/data),)
export FAULTCL_DATA ?= $(abspath ../shared/data)
endif

.PHONY: book test benchmark

book: .venv/book.installed
	$(BIN)/faultcl book $(ARGS)

test: .venv/test.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n 2 $(ARGS)

benchmark: .venv/test.installed .venv-avalanche/installed
	AVALANCHE_PYTHON=.venv-avalanche/bin/python $(BIN)/python -m benchmarks $(ARGS)

.venv/book.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet $(TORCH)
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/test.installed: .venv/book.installed
	$(BIN)/python -m pip install --quiet --editable ".[test]"
	touch $@

.venv-avalanche/installed:
	$(PYTHON) -m venv .venv-avalanche
	.venv-avalanche/bin/python -m pip install --quiet torch==2.14.1 torchvision==0.29.1 avalanche-lib==0.6.0
	touch $@
