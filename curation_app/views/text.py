"""Users' text, kept as text in Streamlit's labels."""

import re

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
