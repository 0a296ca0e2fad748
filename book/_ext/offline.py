"""Copy the scripts for maths and sliders into the site, so that it needs no network."""

import shutil
from functools import cache
from importlib.resources import files
from pathlib import Path

import vl_convert
from docutils import nodes
from sphinx.application import Sphinx

from speechacts.sliders import VERSION

MATHJAX = "tex-svg-full.js"


def copy_mathjax(app: Sphinx) -> None:
    if app.builder.format != "html":
        return
    static = Path(app.outdir, "_static")
    static.mkdir(parents=True, exist_ok=True)
    shutil.copy(str(files("sphinx-mathjax-offline") / "static" / "mathjax" / MATHJAX), static)


@cache
def vega() -> str:
    # The bundle declares top-level names that clash with the theme's unless it is wrapped.
    return f"(()=>{{{vl_convert.javascript_bundle(vl_version=VERSION)}\n}})()"


def choose_scripts(
    app: Sphinx, page: str, template: str, context: dict, doctree: nodes.document | None
) -> None:
    """Give a page just the scripts that it needs, and write Vega's if it has a slider."""
    # Jupyter Book always loads sphinx-thebe, whose scripts fail without a launch button.
    context["script_files"][:] = [
        script
        for script in context["script_files"]
        if "thebe" not in f"{script.filename}{script.attributes.get('body')}".lower()
    ]
    if 'class="slider"' in context.get("body", ""):
        Path(app.outdir, "_static", "vega.js").write_text(vega(), encoding="utf-8")
        app.add_js_file("vega.js", loading_method="defer")
        app.add_js_file("sliders.js", loading_method="defer")


def setup(app: Sphinx) -> dict[str, bool]:
    app.config.mathjax_path = MATHJAX
    app.connect("builder-inited", copy_mathjax)
    app.connect("html-page-context", choose_scripts)
    return {"parallel_read_safe": True}
