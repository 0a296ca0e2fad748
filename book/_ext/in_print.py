"""Paper cannot fold. In the PDF, leave out folded code, and give each solution a heading."""

from docutils import nodes
from sphinx.application import Sphinx


def unfold(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    if app.builder.format != "latex":
        return
    for cell in list(doctree.findall(nodes.container)):
        if "tag_hide-input" in cell["classes"]:
            cell[:] = [part for part in cell if "cell_input" not in part["classes"]]
        elif "tag_hide-cell" in cell["classes"]:
            cell.insert(0, nodes.rubric(text="Solution"))


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-resolved", unfold)
    return {"parallel_read_safe": True}
