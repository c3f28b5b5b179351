"""The Data page's imports of decisions, groups, logs and an ontology."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st

from curation_app.project import Project
from curation_app.project.data import safe_name
from curation_app.views.feedback import act
from curation_app.views.text import plain
from pita_core.errors import PitaError

_KINDS = {
    "Decisions": "Columns `a, b, decision`, and optionally `annotator`.",
    "Groups": "Columns `ingredient, group`.",
    "Log": "A log that PITA exported.",
    "Ontology": "Columns `child, parent`. Add pairs then suggests ingredients that share a parent.",
}


def draw_decision_imports(project: Project) -> None:
    kind = st.segmented_control("Import", list(_KINDS), default="Decisions", required=True)
    st.caption(_KINDS[kind])
    with st.form("import-decisions", clear_on_submit=True):
        file = st.file_uploader("A CSV or JSON file")
        if st.form_submit_button("Import", type="primary") and file:
            with TemporaryDirectory() as folder:
                path = Path(folder, safe_name(file.name))
                path.write_bytes(file.getvalue())
                _import(project, kind, path)
    for batch in project.imports.batches():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"{batch.name} · {batch.rows:,} rows", width="stretch")
            st.button(
                "Take back",
                key=f"take back {batch.name}",
                on_click=act,
                args=(partial(project.imports.take_back, batch.name), "The import is taken back."),
            )


def _import(project: Project, kind: str, path: Path) -> None:
    try:
        if kind == "Ontology":
            done = "The ontology is in use."
            unknown = project.partners.import_ontology(path)
            clashes = []
        else:
            imported = getattr(project.imports, kind.lower())(path)
            done = f"Rows added: {imported.added:,}."
            unknown = imported.unknown
            clashes = imported.clashes
    except PitaError as error:
        st.error(plain(str(error)))
        return
    st.info(done)
    for heading, lines in (
        ("Unknown names, left out", unknown),
        ("Clashes with standing decisions", clashes),
    ):
        if lines:
            st.dataframe({f"{heading}: {len(lines):,}": lines}, hide_index=True)
