"""The `playable` directive: the experiment in a frame, as a copy that sends nothing."""

import runpy
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

ASSEMBLE = runpy.run_path(str(Path(__file__).parents[1] / "experiment" / "assemble.py"))
FOLDER = "playable"
MISSING = (
    "The playable experiment is missing from this build, because jsPsych is not installed. "
    "Install Node.js with npm, and run 'make book' again with a network connection."
)
IN_PRINT = "The experiment can be played at this point in the HTML edition of the book."


class Playable(SphinxDirective):
    def run(self) -> list[nodes.Node]:
        url = "../" * self.env.docname.count("/") + f"{FOLDER}/index.html"
        frame = (
            f'<iframe src="{url}" title="The experiment" loading="lazy" style="width: 100%; '
            'height: 35rem; border: 1px solid #aaa; border-radius: 6px"></iframe>'
            f'<p><a href="{url}">Open the experiment on a page of its own.</a></p>'
        )
        on_screen = (
            nodes.raw("", frame, format="html")
            if ASSEMBLE["installed"]()
            else nodes.note("", nodes.paragraph(text=MISSING))
        )
        return [
            addnodes.only("", on_screen, expr="html"),
            addnodes.only("", nodes.note("", nodes.paragraph(text=IN_PRINT)), expr="not html"),
        ]


def copy_experiment(app: Sphinx, page: str, template: str, context: dict, doctree: object) -> None:
    if f"{FOLDER}/index.html" in context.get("body", ""):
        ASSEMBLE["assemble_demo"](Path(app.outdir, FOLDER))


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_directive("playable", Playable)
    app.connect("html-page-context", copy_experiment)
    return {"parallel_read_safe": True}
