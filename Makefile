# Not yet 3.15, for which h5py has no build.
PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

# PyPI's PyTorch for Linux brings several GB of CUDA libraries. For the CPU build, see the README.
TORCH ?= torch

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

.venv/book.installed: pyproject.toml .python-version
	@if [ "$$(uname -sm)" = "Darwin x86_64" ]; then \
		echo "PyPI has no recent PyTorch for Intel Macs. Try conda: conda env create -f environment.yml"; \
		exit 1; \
	fi
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet $(TORCH)
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/test.installed: .venv/book.installed
	$(BIN)/python -m pip install --quiet --editable ".[test]"
	touch $@

.venv-avalanche/installed:
	$(PYTHON) -m venv .venv-avalanche
	.venv-avalanche/bin/python -m pip install --quiet torch torchvision avalanche-lib==0.6.0
	touch $@
