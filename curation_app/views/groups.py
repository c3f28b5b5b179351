"""Groups: the map, what needs attention, the matrices, snapshots and downloads."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st

from curation_app.figures.groups import heatmap_of, map_of
from curation_app.project import Project
from curation_app.project.groups import Attention, Overview
from curation_app.project.imports import EXAMPLE
from curation_app.views.downloads import download_button
from curation_app.views.feedback import act, follow, plain, show_feedback
from curation_app.views.group_panel import draw_group
from curation_app.views.pair_panel import decide
from curation_app.views.snapshots import draw_snapshots
from curation_app.views.tabs import draw_tabs
from pita_core.curation.decisions import Force, Kind

_MATRIX_ROWS = (150, 400, 1500)


def draw(project: Project) -> None:
    follow(project)
    overview, attention = project.groups.overview(), project.groups.attention()
    sizes = [len(members) for members in overview.groups.values() if len(members) > 1]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title("Groups", anchor=False)
        st.metric("Groups", f"{len(sizes):,}", width=110)
        st.metric("Ingredients in a group", f"{sum(sizes):,} of {len(overview.names):,}", width=230)
        st.metric("Largest group", f"{max(sizes, default=1):,}", width=110)
        st.metric("Need attention", len(attention), width=110)
    show_feedback(project)
    sections: dict[str, Callable[[Project], None]] = {
        "Map": partial(_map, overview=overview),
        "Needs attention": partial(_attention, concerns=attention),
        "Matrix": lambda _: _matrix(overview),
        "Snapshots": draw_snapshots,
        "Downloads": _downloads,
    }
    if not project.who().is_researcher:
        del sections["Snapshots"]
    draw_tabs(project, "groups-tab", sections)


def _map(project: Project, overview: Overview) -> None:
    def clicked() -> None:
        for point in st.session_state["map"].selection.points:
            if "customdata" in point:
                st.session_state["chosen"] = overview.names[point["customdata"]]

    chosen = st.session_state.get("chosen")
    left, right = st.columns([1, 1] if chosen else [2, 1], gap="large")
    left.plotly_chart(
        map_of(overview, chosen),
        key="map",
        on_select=clicked,
        selection_mode="points",
        config={"scrollZoom": True, "displaylogo": False},
    )
    left.caption(
        "Points are groups and the most used ingredients. Choose one to see all around it."
    )
    with right:
        chosen = st.selectbox(
            "Find an ingredient",
            overview.names,
            index=None,
            placeholder="Type to search, or click the map",
            key="chosen",
        )
        if chosen:
            draw_group(project, overview, chosen)
        else:
            _introduction(project, overview)


def _introduction(project: Project, overview: Overview) -> None:
    largest = [(name, members) for name, members in overview.groups.items() if len(members) > 1][
        :10
    ]
    if not largest:
        st.info(
            "There are no groups yet. The faint lines are the proposed pairs: approve some "
            "under Review, and groups form here as you go."
        )
    for name, members in largest:
        others = ", ".join(overview.names[place] for place in members[:4])
        label = (
            f"**{plain(name)}** · {len(members)} :gray[· {plain(others)}{'…' * (len(members) > 4)}]"
        )
        st.button(
            label,
            type="tertiary",
            key=f"open {name}",
            on_click=_open,
            args=[overview.names[members[0]]],
        )
    if project.who().is_researcher and project.data.is_starter():
        if loaded := [batch.name for batch in project.imports.batches() if EXAMPLE in batch.name]:
            st.caption(
                "The example groups are loaded. They are model-labelled, and no annotator's work."
            )
            st.button(
                "Remove the example groups",
                on_click=act,
                args=(
                    lambda: list(map(project.imports.take_back, loaded)),
                    "The example groups are removed.",
                ),
            )
        else:
            st.button(
                "Load example groups",
                on_click=act,
                args=(
                    project.imports.example_groups,
                    "The model-labelled example groups are loaded.",
                ),
            )
            st.caption(
                "To see this page at work. They are model-labelled, and can be removed again."
            )


def _open(ingredient: str) -> None:
    st.session_state.update({"chosen": ingredient, "groups-tab": "Map"})


def _attention(project: Project, concerns: list[Attention]) -> None:
    if not concerns:
        st.info(
            "Nothing to look at: no rejected pair lies inside a group, and no lone approval "
            "holds two unlike halves together."
        )
    for concern in concerns:
        pairs = [(link.a, link.b) for link in concern.approvals]
        halves = f"{concern.halves[0]} of its ingredients from the other {concern.halves[1]}"
        with st.container(border=True):
            if link := concern.rejected:
                st.markdown(
                    f":red-badge[Rejected, yet in one group] **{plain(link.a)}** and "
                    f"**{plain(link.b)}**, by {plain(link.decided_by)}"
                )
                st.caption(
                    "Withdrawing "
                    f"{'this approval' if len(pairs) == 1 else f'these {len(pairs)} approvals'} "
                    f"would part {halves}:"
                )
            else:
                st.markdown(
                    ":orange-badge[Unchecked] One approval holds two unlike halves together"
                )
                st.caption(f"Withdrawing it would part {halves}:")
            st.text(
                "\n".join(f"{k.a} with {k.b}, by {k.decided_by}" for k in concern.approvals[:10])
            )
            with st.container(horizontal=True):
                key = f"{pairs} {link}"
                if project.who().is_researcher:
                    st.button(
                        "Part them",
                        key=f"part {key}",
                        on_click=decide,
                        args=(project, pairs, Kind.REJECT, Force.RULING),
                    )
                    kept = [(link.a, link.b)] if link else pairs
                    st.button(
                        "They belong together",
                        key=f"keep {key}",
                        on_click=decide,
                        args=(project, kept, Kind.APPROVE, Force.RULING),
                    )
                st.button(
                    "Open the group",
                    type="tertiary",
                    key=f"see {key}",
                    on_click=_open,
                    args=[pairs[0][0]],
                )


def _matrix(overview: Overview) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        level = st.segmented_control(
            "Matrix",
            ["M, between ingredients", "M₁, between groups"],
            default="M, between ingredients",
            required=True,
        )
        rows = st.segmented_control(
            "Rows at a time", _MATRIX_ROWS, default=_MATRIX_ROWS[0], required=True
        )
        distances, places, names = (
            overview.distances,
            overview.order,
            [overview.names[p] for p in overview.order],
        )
        if level.startswith("M₁"):
            places, names = (
                [int(distances.group[members[0]]) for members in overview.groups.values()],
                list(overview.groups),
            )
            distances = distances.between_groups
        start = (
            min(
                st.number_input("From row", 1, len(overview.names), step=rows, width=160),
                len(places),
            )
            - 1
        )
    shown = slice(start, start + rows)
    st.plotly_chart(
        heatmap_of(distances, places[shown], names[shown]),
        key="matrix",
        config={"displaylogo": False},
    )
    st.caption(
        f"Rows {start + 1:,} to {start + len(places[shown]):,} of {len(places):,}, the largest "
        "groups first. The distance is 0 inside a group, and otherwise 1 − cosine. Drag to zoom."
    )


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
