name: faultcl
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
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
  - pip
  - pip:
      # faultcl itself, and its other dependencies as pyproject.toml lists them
      - --editable .
