"""Sphinx's settings for the manual."""

import skmeta

project, release = "skmeta", skmeta.__version__
project_copyright = "The skmeta developers"
extensions = [
    "myst_parser",
    "numpydoc",
    "sphinx.ext.autosummary",
    "sphinx_gallery.gen_gallery",
]
html_theme = "furo"
default_role = "py:obj"
myst_heading_anchors = 3

autodoc_default_options = {"members": True, "inherited-members": "BaseEstimator,object"}
autodoc_typehints = "none"
templates_path = ["_templates"]
exclude_patterns = ["_templates"]
# Docstrings inherited from scikit-learn refer to labels in its own manual.
suppress_warnings = ["ref.ref"]
numpydoc_show_class_members = False

sphinx_gallery_conf = {
    "examples_dirs": "../examples",
    "gallery_dirs": "examples",
    "filename_pattern": ".",
    "within_subsection_order": "FileNameSortKey",
    "download_all_examples": False,
    "write_computation_times": False,
}
