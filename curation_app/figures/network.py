"""What the map and the graph of a group share: ingredients as points, and pairs as lines."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from curation_app import colours
from pita_core.curation.pairs import Pairs
from pita_core.curation.vectors import Matrix

CANVAS = {
    "xaxis": {"visible": False},
    "yaxis": {"visible": False},
    "dragmode": "pan",
    "hovermode": "closest",
    "clickmode": "event+select",
}
NO_DIMMING = {"marker": {"opacity": 1}, "textfont": {"color": colours.OPEN}}


def sizes_of(recipes: Sequence[int], least: float, most: float) -> Matrix:
    use = np.array(recipes, dtype=np.float32) ** 0.4
    return np.asarray(least + (most - least) * use / max(1, use.max()), dtype=np.float32)


def lines_of(position: Matrix, pairs: Pairs, name: str, line: dict[str, Any]) -> Any:
    """All segments as one trace, with a gap after each."""
    points = np.concatenate(
        [position[pairs], np.full((len(pairs), 1, 2), np.nan, dtype=np.float32)], axis=1
    ).reshape(-1, 2)
    return go.Scatter(
        x=points[:, 0],
        y=points[:, 1],
        mode="lines",
        line=line,
        name=name,
        hoverinfo="skip",
        showlegend=True,
    )
