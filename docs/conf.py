"""The documentation site: `make docs`.

Its source is the whole checkout, so that a link works alike on the site and among the files.
"""

import re

from coterie import __version__

project, release = "Coterie", __version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "numpydoc"]
root_doc = "README"
include_patterns = ["*.md", "docs/**.md", "apps/**.md"]
exclude_patterns = [".*", "**/.*", "build", "**/node_modules"]
html_theme = "furo"
html_title = f"Coterie {release}"
html_show_copyright = html_copy_source = False
myst_heading_anchors = 4

default_role = "py:obj"
autodoc_default_options = {"members": True}
autodoc_typehints = "none"
numpydoc_show_class_members = False


def _add_contents(app, page, source):
    """List every page: first those that the README links to, in its order, and then the rest."""
    if page != root_doc:
        return
    table = source[0][source[0].index("## Documentation") :]
    linked = re.findall(r"\]\(([\w/-]+)\.md\)", table)
    pages = dict.fromkeys([*linked, *sorted(app.env.found_docs - {root_doc})])
    source[0] += "\n".join(["", "```{toctree}", ":hidden:", *pages, "```"])


def setup(app):
    app.connect("source-read", _add_contents)
