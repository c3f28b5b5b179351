"""A download that is written only when it is asked for."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st


def download_button(file_name: str, write: Callable[[Path], object], label: str = "") -> None:
    def content() -> bytes:
        with TemporaryDirectory() as folder:
            write(Path(folder, file_name))
            return Path(folder, file_name).read_bytes()

    st.download_button(
        label or file_name,
        content,
        file_name,
        icon=":material/download:",
        on_click="ignore",
        key=f"download {file_name}",
    )
