"""Tabs of which only the open one is worked out."""

from collections.abc import Callable, Mapping

import streamlit as st

from curation_app.project import Project


def draw_tabs(
    project: Project, key: str, sections: Mapping[str, Callable[[Project], None]]
) -> None:
    for tab, draw in zip(
        st.tabs(list(sections), key=key, on_change="rerun"), sections.values(), strict=True
    ):
        if tab.open:
            with tab:
                draw(project)
