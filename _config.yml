title: Continual learning for machine fault diagnosis
author: The faultcl contributors
copyright: "2027"
execute:
  execute_notebooks: "off"  # faultcl book runs them, with papermill
parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]
html:
  use_multitoc_numbering: false
latex:
  use_jupyterbook_latex: false
sphinx:
  config:
    # Jupyter Book's own list has sphinx_thebe too, whose script fails on every page.
    extensions:
      - myst_nb
      - jupyter_book
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx_external_toc
      - sphinx_togglebutton
      - sphinx-mathjax-offline
      - faultcl_lib.publish.search
    highlight_language: none
    html_context: {default_mode: auto}
    html_theme_options: {navbar_persistent: []}  # the side bar has the search
    myst_heading_anchors: 3
    nb_render_markdown_format: myst
