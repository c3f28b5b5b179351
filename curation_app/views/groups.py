"""Groups: the map, what needs attention, the matrices, snapshots and downloads."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st

from curation_app.project import Project
from curation_app.views.attention import draw_attention
from curation_app.views.downloads import download_button
from curation_app.views.feedback import show_feedback
from curation_app.views.group_map import draw_map
from curation_app.views.live import follow
from curation_app.views.matrix import draw_matrix
from curation_app.views.snapshots import draw_snapshots
from curation_app.views.tabs import draw_tabs

_LIVE = "While this is off, other people's decisions do not redraw the page or reset your zoom."


def draw(project: Project) -> None:
    if st.session_state.get("live", True):
        follow(project)
    else:
        st.empty()  # so that all below keeps its place
    overview = project.groups.overview()
    attention = project.groups.attention()
    sizes = [len(members) for members in overview.groups.values() if len(members) > 1]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title("Groups", anchor=False)
        st.toggle(
            "Live",
            True,
            key="live",
            help=_LIVE,
            width=130,
        )
        st.metric("Groups", f"{len(sizes):,}", width=110)
        st.metric("Ingredients in a group", f"{sum(sizes):,} of {len(overview.names):,}", width=230)
        st.metric("Largest group", f"{max(sizes):,}" if sizes else "–", width=110)
        st.metric("Need attention", len(attention), width=110)
    show_feedback(project)
    sections: dict[str, Callable[[Project], None]] = {
        "Map": partial(draw_map, overview=overview, concerns=attention),
        "Needs attention": partial(draw_attention, concerns=attention),
        "Matrix": lambda _: draw_matrix(overview),
        "Snapshots": draw_snapshots,
        "Downloads": _downloads,
    }
    if not project.who().is_researcher:
        del sections["Snapshots"]
    draw_tabs(project, "groups-tab", sections)


def _downloads(project: Project) -> None:
    exports = project.exports
    files: dict[str, tuple[Callable[[Path], None], str]] = {
        "Every ingredient with its group": (exports.groups, "groups.csv groups.json"),
        "M, between ingredients": (exports.matrix, "matrix.csv matrix.npz"),
        "M₁, between groups": (
            partial(exports.matrix, between_groups=True),
            "group-matrix.csv group-matrix.npz",
        ),
        "The graph of approved pairs": (exports.graph, "graph.graphml"),
        "Each person's latest decisions": (exports.decisions, "decisions.csv"),
    }
    if project.who().is_researcher:
        files["The full log"] = (exports.log, "log.csv log.jsonl")
    for what, (write, names) in files.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(what, width=280)
            for name in names.split():
                download_button(name, write)
