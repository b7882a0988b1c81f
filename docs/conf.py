"""Sphinx's settings for the manual. contributing.md gives the command."""

from ringmill import __version__

project, release = "ringmill", __version__
extensions = ["myst_parser", "sphinx.ext.autodoc"]
html_theme = "furo"
html_show_copyright = False
myst_heading_anchors = 3

default_role = "code"  # so that `name` in a docstring means what it does in Markdown
autodoc_typehints = "none"  # the docstrings give the shapes, which the types do not
autodoc_member_order = "groupwise"
autodoc_default_options = {"members": True, "inherited-members": "BaseException"}
