"""The `ledger` directive: one source's rows of claims.csv, beside what the chapters computed."""

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from speechacts import datasets


class Ledger(SphinxDirective):
    required_arguments = 1
    has_content = True

    def run(self) -> list[nodes.Node]:
        claims = datasets.claims()
        claims = claims[claims.source == self.arguments[0]]
        tally = ", ".join(
            f"{verdict} ({n})" for verdict, n in claims.verdict.value_counts().items()
        )
        lines = [
            f"```{{list-table}} {' '.join(self.content)} Verdicts: {tally}.",
            ":header-rows: 1\n:widths: 18 28 26 28\n:class: ledger longtable\n",
            "* - Item\n  - Printed\n  - Computed\n  - Verdict",
        ]
        for key, claim in claims.iterrows():
            lines += [
                f"* - [{claim['item']}](#{claim.section})",
                "  - " + claim.printed.replace("; ", ";\n    "),
                f"  - {{glue:text}}`{claim.chapter}.ipynb::claim-{key}:s`",
                f"  - **{claim.verdict.capitalize()}.** {claim.note}",
            ]
        return self.parse_text_to_nodes("\n".join([*lines, "```"]))


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_directive("ledger", Ledger)
    return {"parallel_read_safe": True}
