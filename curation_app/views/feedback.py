"""Telling the user what happened, with their own text kept as text."""

import logging
import re
from collections.abc import Callable, Sequence
from datetime import datetime

import streamlit as st

from curation_app.project import Project
from pita_core.errors import PitaError, message_of
from pita_core.progress import Step

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit turns these into emoji, icons, arrows or links after Markdown has undone the escapes.
_AFTER_MARKDOWN = re.compile(
    r"(?<=:)(?=[\w+/-]+:|//)|(?<=[-<>~])(?=[->=])|(?<=www)(?=\.)|(?<=\w)(?=@\w)"
)


def plain(text: str) -> str:
    """`text` for a label or a message, which Streamlit reads as Markdown."""
    return _PUNCTUATION.sub(r"\\\g<0>", _AFTER_MARKDOWN.sub("\N{WORD JOINER}", text)).replace(
        "\n", "  \n"
    )


def when(at: float) -> str:
    return f"{datetime.fromtimestamp(at):%Y-%m-%d %H:%M}"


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
        if message:
            (st.error if failed else st.success)(plain(message))
        if target:
            st.button(
                "Undo",
                icon=":material/undo:",
                on_click=act,
                args=(lambda: project.decisions.undo(target), "Undone."),
            )


def show_step(steps: Sequence[Step]) -> None:
    """A bar for the last of a job's steps."""
    step = steps[-1] if steps else Step("Starting")
    count = (
        f" · {step.done:,} of {step.total:,}"
        if step.total
        else f" · {step.done:,}" * bool(step.done)
    )
    st.progress(min(1.0, step.done / step.total) if step.total else 0.0, plain(step.stage + count))


def follow(project: Project, seconds: float = 0.7) -> None:
    """Draw the page again whenever anybody changes the project. Call it before reading anything."""
    drawn = project.version()

    @st.fragment(run_every=seconds)
    def watch() -> None:
        if project.version() != drawn:
            st.rerun()

    watch()
