"""Telling the user what their last action did."""

import logging
from collections.abc import Callable

import streamlit as st

from curation_app.project import Project
from curation_app.views.text import plain
from pita_core.errors import PitaError, message_of


def show_error(error: Exception) -> bool:
    if not isinstance(error, PitaError):
        logging.getLogger("pita").error("A page failed", exc_info=error)
    st.error(plain(message_of(error)))
    return True


def act(action: Callable[[], object], done: str = "") -> None:
    """A button's callback. If `action` returns an id, the page then offers to undo it."""
    try:
        result = action()
    except (PitaError, OSError) as error:
        st.session_state["feedback"] = (message_of(error), None, True)
    else:
        st.session_state["feedback"] = (done, result if isinstance(result, str) else None, False)


def show_feedback(project: Project) -> None:
    """What the last action on this page did. It keeps its place, so that nothing below moves."""
    message, target, failed = st.session_state.get("feedback", ("", None, False))
    with st.container(horizontal=True, vertical_alignment="center", key="feedback-row"):
        if failed:
            st.error(plain(message))
        elif message:  # not in green, which means approved
            st.info(plain(message), icon=":material/done:")
        if target:
            st.button(
                "Undo",
                icon=":material/undo:",
                on_click=act,
                args=(lambda: project.decisions.undo(target), "Undone."),
            )
