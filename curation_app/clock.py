"""One way to write a time, on pages and in commands."""

from datetime import datetime


def when(at: float) -> str:
    return f"{datetime.fromtimestamp(at):%Y-%m-%d %H:%M}"
