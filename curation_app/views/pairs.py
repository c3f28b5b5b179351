"""All pairs: search, filter, sort, and decide many at once."""

from typing import Any

import pandas as pd
import streamlit as st

from curation_app.project import Project
from curation_app.project.decisions import Names
from curation_app.views.feedback import follow, plain, show_feedback
from curation_app.views.pair_panel import decision_buttons, show_history
from pita_core.curation.decisions import Force, Standing, new_id

_MOST_ROWS = 20_000
_FORCES = {Force.OPINION: "My opinion", Force.RULING: "A ruling", Force.GOLD: "A gold pair"}
_COLUMNS: dict[str, Any] = {
    "a": "Ingredient",
    "b": "Other ingredient",
    "cosine": st.column_config.NumberColumn("Similarity", format="%.2f"),
    "proposed": st.column_config.CheckboxColumn("Proposed"),
    "standing": "Standing",
    "same_group": st.column_config.CheckboxColumn("In one group"),
    "decided_by": "Decided by",
}


def draw(project: Project) -> None:
    follow(project, seconds=2)
    st.title("All pairs", anchor=False)
    show_feedback(project)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        search = (
            st.text_input("Search", placeholder="Part of an ingredient's or a person's name")
            .strip()
            .casefold()
        )
        standings = st.pills(
            "Standing", list(Standing), selection_mode="multi", format_func=str.capitalize
        )
        reload = st.button("Reload the list", icon=":material/refresh:")

    rows = {(row.a, row.b): row for row in project.decisions.table()}
    matching = [
        pair
        for pair, row in rows.items()
        if (not standings or row.standing in standings)
        and search in f"{row.a}\n{row.b}\n{row.decided_by}".casefold()
    ]
    # Streamlit selects by position. So the rows keep their places until the user asks for others,
    # and only what they say follows the log.
    if (
        reload
        or st.session_state.get("pairs-asked") != (search, standings)
        or "pairs-" + st.session_state["pairs-key"] not in st.session_state
    ):
        st.session_state.update(
            {
                "pairs-asked": (search, standings),
                "pairs-listed": matching[:_MOST_ROWS],
                "pairs-key": new_id(),
            }
        )
    listed: list[Names] = st.session_state["pairs-listed"]
    if not listed:
        st.info(
            "No pair matches."
            if rows
            else "No pair is proposed or decided yet. Add some under Add pairs."
        )
        return
    frame = pd.DataFrame(
        [
            [*pair, *(getattr(rows.get(pair), name, None) for name in list(_COLUMNS)[2:])]
            for pair in listed
        ],
        columns=list(_COLUMNS),
    )
    table = st.dataframe(
        frame,
        column_config=_COLUMNS,
        hide_index=True,
        height=420,
        on_select="rerun",
        selection_mode="multi-row",
        key="pairs-" + st.session_state["pairs-key"],
    )
    selected = [listed[i] for i in table.selection.rows]
    more = (
        " The list has changed since; reload it to see."
        if set(listed) != set(matching[:_MOST_ROWS])
        else ""
    )
    st.caption(
        f"{len(listed):,} of {len(matching):,} matching pairs listed, {len(selected):,} "
        f"selected. Click a heading to sort.{more}"
    )

    with st.container(horizontal=True, vertical_alignment="center"):
        force = Force.OPINION
        if project.who().is_researcher:
            force = st.segmented_control(
                "Decide as",
                list(_FORCES),
                format_func=_FORCES.__getitem__,
                default=force,
                required=True,
                label_visibility="collapsed",
            )
        decision_buttons(project, selected, "table", force)
    if force is not Force.OPINION:
        st.caption(
            "A ruling overrides opinions. A gold pair is a ruling that is also put to each "
            "annotator, unannounced, to measure their accuracy."
        )
    if len(selected) == 1:
        st.subheader(f"History of {plain(' with '.join(selected[0]))}", anchor=False)
        show_history(project.decisions.history(*selected[0]))
