"""Named snapshots, and what merged or split between two."""

from collections.abc import Sequence

import streamlit as st

from curation_app.project import Project
from curation_app.views.feedback import act
from pita_core.curation.snapshot import Regrouping

_MOST_CHANGES = 200


def draw_snapshots(project: Project) -> None:
    with (
        st.form("snapshot", border=False, clear_on_submit=True),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        st.text_input(
            "Keep the groups as they are now, under a name",
            key="snapshot-name",
            max_chars=80,
            width=420,
        )
        st.form_submit_button(
            "Save a snapshot",
            on_click=act,
            args=(
                lambda: project.snapshots.save(st.session_state["snapshot-name"]),
                "The snapshot is saved.",
            ),
        )
    names = project.snapshots.names()
    if not names:
        st.info("Save a snapshot, and this tab will show what has merged or split since.")
        return
    with st.container(horizontal=True):
        earlier = st.selectbox("From", names, index=len(names) - 1, width=300)
        later = st.selectbox("To", names, index=None, placeholder="Now", width=300)
    show_changes(project.snapshots.compare(earlier, later))


def show_changes(changes: Sequence[Regrouping]) -> None:
    if not changes:
        st.info("The groups are the same.")
        return
    rows = [
        {
            "Change": change.verb.capitalize(),
            "Before": _listed(change.before),
            "After": _listed(change.after),
        }
        for change in changes[:_MOST_CHANGES]
    ]
    st.dataframe(
        rows, hide_index=True, column_config={"Change": st.column_config.TextColumn(width="small")}
    )
    st.caption(f"Changes: {len(changes):,}, the largest first.")


def _listed(groups: list[list[str]]) -> str:
    shown = (
        ", ".join(names[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else "")
        for names in groups[:8]
    )
    return "  |  ".join(shown) + (f"  |  and {len(groups) - 8} more" if len(groups) > 8 else "")
