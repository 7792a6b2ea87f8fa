PYTHON ?= python3
BIN := .venv/bin

# PyPI's PyTorch for Linux brings several GB of CUDA libraries. For the CPU build, see the README.
# The published runs used this release. macOS 13 and Python 3.15 have none of it: on a Mac or a
# newer Python this installs nothing, and pip then takes the newest PyTorch that fits.
TORCH ?= "torch==2.13.0; sys_platform != 'darwin' and python_version < '3.15'"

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
	@if [ "$$(uname -sm)" = "Darwin x86_64" ]; then \
		echo "PyPI has no PyTorch 2.4 for Intel Macs. Use conda: conda env create -f environment.yml"; \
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
	.venv-avalanche/bin/python -m pip install --quiet torch==2.14.1 torchvision==0.29.1 avalanche-lib==0.6.0
	touch $@
