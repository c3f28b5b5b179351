"""All pairs: search, filter, sort, and decide many at once."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from curation_app.project import Project
from curation_app.project.decisions import Names, PairRow
from curation_app.views.feedback import show_feedback
from curation_app.views.live import follow
from curation_app.views.pair_panel import decision_buttons, show_history
from curation_app.views.text import plain
from pita_core.curation.decisions import Force, Standing, new_id

_MOST_ROWS = 20_000
_FORCES = {Force.OPINION: "My opinion", Force.RULING: "A ruling", Force.GOLD: "A gold pair"}
_COLUMNS: dict[str, Any] = {
    "a": "Ingredient",
    "b": "Other ingredient",
    "standing": "Standing",
    "cosine": st.column_config.NumberColumn("Similarity", format="%.2f"),
    "proposed": st.column_config.CheckboxColumn("Proposed"),
    "same_group": st.column_config.CheckboxColumn("In one group"),
    "decided_by": "Decided by",
}


@dataclass(frozen=True)
class _Listing:
    """Streamlit selects by position, so rows keep their places until the user asks for others."""

    asked: object
    pairs: list[Names]
    key: str  # of its table


def draw(project: Project) -> None:
    follow(project, seconds=2)
    st.title("All pairs", anchor=False)
    show_feedback(project)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        typed = st.text_input("Search", placeholder="Part of an ingredient's or a person's name")
        standings = st.pills(
            "Standing", list(Standing), selection_mode="multi", format_func=str.capitalize
        )
        reload = st.button("Reload the list", icon=":material/refresh:")
    search = typed.strip().casefold()
    rows = {(row.a, row.b): row for row in project.decisions.table()}
    matching = [
        pair
        for pair, row in rows.items()
        if (not standings or row.standing in standings)
        and search in f"{row.a}\n{row.b}\n{row.decided_by}".casefold()
    ]
    listing = _listing((search, standings), matching[:_MOST_ROWS], reload)
    if not rows:
        st.info("No pair is proposed or decided yet. Add some under Add pairs.")
    elif not listing.pairs:
        st.info("No pair matches.")
    else:
        selected = _table(listing, rows)
        is_outdated = set(listing.pairs) != set(matching[:_MOST_ROWS])
        st.caption(
            f"{len(listing.pairs):,} of {len(matching):,} matching pairs listed, "
            f"{len(selected):,} selected. Click a heading to sort."
            + " The list has changed since; reload it to see."
            * is_outdated
        )
        _deciding(project, selected)


def _listing(asked: object, matching: list[Names], reload: bool) -> _Listing:
    kept: _Listing | None = st.session_state.get("pairs")
    if reload or not kept or kept.asked != asked or kept.key not in st.session_state:
        kept = st.session_state["pairs"] = _Listing(asked, matching, f"pairs-{new_id()}")
    return kept


def _table(listing: _Listing, rows: dict[Names, PairRow]) -> list[Names]:
    """Returns the selected pairs. One whose decisions were all taken back has empty cells."""
    facts = list(_COLUMNS)[2:]
    cells = [(*p, *(getattr(rows.get(p), name, None) for name in facts)) for p in listing.pairs]
    st.space("xsmall")  # for the table's toolbar, which would cover the button above
    table = st.dataframe(
        pd.DataFrame(cells, columns=list(_COLUMNS)),
        column_config=_COLUMNS,
        hide_index=True,
        height=420,
        on_select="rerun",
        selection_mode="multi-row",
        key=listing.key,
    )
    return [listing.pairs[i] for i in table.selection.rows]


def _deciding(project: Project, selected: list[Names]) -> None:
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
