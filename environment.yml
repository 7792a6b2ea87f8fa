name: faultcl
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pytorch-cpu
  - numpy
  - scipy
  - scikit-learn
  - pandas
  - matplotlib-base
  - seaborn-base
  - jupyter-book>=1.0.4,<2
  - jupytext
  - papermill
  - pytest
  - nbval
  - libarchive  # bsdtar, for the datasets that come as .rar or .7z
  - pip
  - pip:
      # faultcl itself, and its other dependencies as pyproject.toml lists them.
      # pip also replaces any of the above that is older than it asks for.
      - --editable .
