"""Sphinx settings."""

project = "sksig_ctdna"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
html_show_copyright = False
myst_heading_anchors = 3
default_role = "code"
autodoc_typehints = "none"
autodoc_member_order = "bysource"
autodoc_default_options = {"members": True, "inherited-members": "BaseEstimator,BaseObject,ValueError"}
napoleon_use_ivar = True


def setup(app):
    def skip_other_libraries(_app, _what, name, member, _skip, _options):
        module = getattr(member, "__module__", None) or ""
        return True if module.startswith(("sklearn", "sktime")) or name.endswith("_request") else None

    app.connect("autodoc-skip-member", skip_other_libraries)
