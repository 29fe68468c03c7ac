"""Sphinx settings."""

project = "sksig_ctdna"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
html_show_copyright = False
myst_heading_anchors = 3
default_role = "code"
autodoc_typehints = "none"
autodoc_member_order = "bysource"
autodoc_default_options = {
    "members": True,
    "inherited-members": "BaseEstimator,BaseObject,BaseTransformer,BaseClassifier,TransformerMixin,BaseCrossValidator,"
    "ValueError",
}
napoleon_use_ivar = True


def setup(app):
    def skip_routing_methods(_app, _what, name, _member, _skip, _options):
        return True if name.startswith("set_") and name.endswith(("_request", "_output")) else None

    app.connect("autodoc-skip-member", skip_routing_methods)
