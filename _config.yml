title: Continual learning for machine fault diagnosis
author: The faultcl contributors
copyright: "2027"
execute:
  execute_notebooks: "off"  # faultcl book runs them, with papermill
parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]
html:
  use_multitoc_numbering: false
sphinx:
  extra_extensions: [sphinx-mathjax-offline]
  config:
    highlight_language: none
    myst_heading_anchors: 3
    html_theme_options: {navbar_persistent: []}  # the side bar has the search
    nb_mime_priority_overrides: [[html, application/vnd.plotly.v1+json, null]]
    suppress_warnings: [mystnb.unknown_mime_type]
