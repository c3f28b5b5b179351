"""Data: the vocabulary, the threshold, and what comes in."""

from functools import partial

import streamlit as st

from curation_app.project import Project
from curation_app.views.decision_imports import draw_decision_imports
from curation_app.views.feedback import act, show_feedback
from curation_app.views.recipe_imports import draw_recipe_imports
from curation_app.views.tabs import draw_tabs
from curation_app.views.text import plain

_COLUMNS = {
    "Typical amount": st.column_config.NumberColumn(format="%.1f g"),
    "Spellings": st.column_config.TextColumn(width=280),
}
_LISTED = 20


def draw(project: Project) -> None:
    st.title("Data", anchor=False)
    show_feedback(project)
    sections = {
        "Vocabulary": _vocabulary,
        "Threshold": _threshold,
        "Recipes": draw_recipe_imports,
        "Decisions and groups": draw_decision_imports,
    }
    draw_tabs(project, "data-tab", sections)


def _vocabulary(project: Project) -> None:
    ingredients = project.ingredients.all()
    left, right = st.columns([2, 1], gap="large")
    with left:
        search = st.text_input("Search names and spellings").strip().casefold()
        rows = [
            {
                "Ingredient": i.name,
                "Recipes": i.recipes,
                "Typical amount": i.typical_grams,
                "Spellings": ", ".join(i.spellings),
                "USDA food group": i.food_group,
            }
            for i in sorted(ingredients, key=lambda i: -i.recipes)
            if search in "\n".join([i.name, *i.spellings]).casefold()
        ]
        st.dataframe(rows, column_config=_COLUMNS, hide_index=True, height=520)
        st.caption(f"{len(rows):,} of {len(ingredients):,} ingredients.")
    with right:
        _edit(project, [ingredient.name for ingredient in ingredients])
        _flags(project)
        if edits := project.ingredients.edits():
            st.subheader("Edits", anchor=False)
        for edit in (
            edits
            if len(edits) <= _LISTED or st.toggle(f"Show all {len(edits)}")
            else edits[:_LISTED]
        ):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(f"{edit.description}, by {edit.by}", width="stretch")
                st.button(
                    "Undo",
                    key=f"undo edit {edit.id}",
                    on_click=act,
                    args=(
                        partial(project.ingredients.undo, edit.id),
                        f"Undone: {edit.description}.",
                    ),
                )


def _edit(project: Project, names: list[str]) -> None:
    name = st.selectbox(
        "Edit an ingredient", names, index=None, placeholder="Type to search", key="edited"
    )
    if not name:
        st.caption(
            "Rename it, merge it into another, or exclude it. Its decisions stay with it, and "
            "each edit can be undone."
        )
        return
    edits, given = project.ingredients, st.session_state
    with (
        st.form("rename", border=False, clear_on_submit=True),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        st.text_input("New name", max_chars=80, key="new-name")
        st.form_submit_button(
            "Rename",
            on_click=act,
            args=(lambda: edits.rename(name, given["new-name"]), f"Renamed {name}."),
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        into = st.selectbox(
            "The same food as",
            [other for other in names if other != name],
            index=None,
            placeholder="Type to search",
        )
        st.button(
            "Merge",
            disabled=not into,
            on_click=act,
            args=(lambda: edits.merge(name, into or ""), f"Merged {name} into {into}."),
        )
    st.button("Exclude it", on_click=act, args=(partial(edits.exclude, name), f"Excluded {name}."))


def _flags(project: Project) -> None:
    if flags := project.ingredients.flags():
        st.subheader(f"Flagged names · {len(flags)}", anchor=False)
    for flag in flags[:_LISTED]:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(
                f"{flag.ingredient}, by {flag.by}{': ' * bool(flag.why)}{flag.why}", width="stretch"
            )
            st.button(
                "Edit",
                key=f"edit {flag.id}",
                on_click=st.session_state.update,
                args=[{"edited": flag.ingredient}],
            )
            st.button(
                "Dismiss",
                key=f"dismiss {flag.id}",
                on_click=act,
                args=(partial(project.decisions.undo, flag.id), "The flag is dismissed."),
            )


def _threshold(project: Project) -> None:
    if fault := project.data.dataset().manifest.vectors_fault:
        st.warning(plain(fault))
    present = project.ingredients.threshold()
    threshold = st.slider(
        "Propose pairs whose Word2vec cosine is above", 0.01, 0.99, float(present), 0.01, width=640
    )
    count = project.ingredients.pairs_above(threshold)
    before = project.status().proposed
    st.metric(
        "Pairs above it",
        f"{count:,}",
        f"{count - before:+,} against {present:g}" if threshold != present else None,
        delta_color="off",
    )
    st.button(
        "Use this threshold",
        type="primary",
        disabled=threshold == present,
        on_click=act,
        args=(
            partial(project.ingredients.set_threshold, threshold),
            f"The threshold is {threshold:g}.",
        ),
    )
    st.caption(
        "The paper uses 0.6. Decisions on pairs that fall below a new threshold go on counting."
    )
