"""The map of all groups, the graph of one, and the distance matrices."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import networkx as nx
import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from curation_app import colours
from curation_app.figures.style import as_text, figure
from curation_app.project.groups import Link, Overview
from pita_core.curation.decisions import Standing
from pita_core.curation.distances import Distances
from pita_core.curation.pairs import Pairs
from pita_core.curation.vectors import Matrix
from pita_core.hashing import digest

_CANVAS = {
    "xaxis": {"visible": False},
    "yaxis": {"visible": False},
    "dragmode": "pan",
    "hovermode": "closest",
    "clickmode": "event+select",
}
# Each point costs the browser about a millisecond, while all lines together are one shape.
_POINTS, _MOST_GROUPS = 400, 1000
_MOST_LINES = 6500
_LABEL_ROOM = np.array(
    [0.0075, 0.034]
)  # a letter's share of the map's width, a line's of its height
_ZOOM, _ZOOM_ABOVE = 0.17, 100  # a map of more ingredients closes in on the chosen one
_NO_DIMMING = {"marker": {"opacity": 1}, "textfont": {"color": colours.OPEN}}
_SPRINGS_UP_TO = 120
_MOST_LINKS = 1500


def map_of(overview: Overview, chosen: str | None) -> go.Figure:
    """Each point's `customdata` is its place."""
    position, names, extent = overview.position, overview.names, np.array(overview.extent)
    if chosen in names and len(names) > _ZOOM_ABOVE:
        reach = _ZOOM * np.ptp(extent, axis=1)
        middle = position[names.index(chosen)].clip(extent[:, 0] + reach, extent[:, 1] - reach)
        extent = np.column_stack([middle - reach, middle + reach])
    shown = _worth_a_point(overview, extent)
    undecided, approved = (
        pairs[np.argsort(~np.isin(pairs, shown).any(axis=1), kind="stable")[:_MOST_LINES]]
        for pairs in (overview.undecided, overview.approved)
    )
    faintness = round(min(0.5, 6 / (1 + len(undecided) + 4 * len(approved)) ** 0.5), 2)
    faint = {"color": f"rgba(138, 145, 156, {faintness})", "width": 0.6}
    traces = [
        _lines(position, undecided, "Proposed, not decided", faint),
        _lines(position, approved, "Approved", {"color": colours.APPROVED, "width": 1.2}),
        *_points(overview, shown.tolist()),
        _labels(overview, extent, _LABEL_ROOM * ([1.4, 1] if chosen else 1)),
    ]
    if chosen in names:
        x, y = position[[names.index(chosen)]].T
        ring = {
            "size": 24,
            "symbol": "circle-open",
            "color": colours.PRIMARY_ON_DARK,
            "line": {"width": 3},
        }
        traces.append(
            go.Scatter(x=x, y=y, mode="markers", marker=ring, hoverinfo="skip", showlegend=False)
        )
    axes = {
        f"{axis}axis": {"visible": False, "range": ends}
        for axis, ends in zip("xy", extent.tolist(), strict=True)
    }
    return figure(traces, 620, **_CANVAS | axes)


def _worth_a_point(overview: Overview, extent: Matrix) -> NDArray[np.intp]:
    """Of those in view: each group's most used member, the largest groups first, then by use."""
    leads = np.zeros(len(overview.names), dtype=int)
    for members in overview.groups.values():
        leads[members[0]] = len(members) - 1
    in_view = _in_view(overview.position, extent)
    order = np.lexsort((np.negative(overview.recipes), -leads, ~in_view))
    return order[: np.clip(np.count_nonzero(leads[in_view]), _POINTS, _MOST_GROUPS)]


def _points(overview: Overview, shown: list[int]) -> Iterator[go.Scatter]:
    """A trace for each colour, which Plotly draws far sooner than a colour for each point."""
    names, sizes = overview.names, _sizes(overview.recipes, 4, 15)
    group_of = {place: group for group in overview.groups.items() for place in group[1]}
    by_colour: dict[str, dict[int, str]] = defaultdict(dict)
    for place in shown:
        name, members = group_of[place]
        if len(members) == 1:
            by_colour[colours.OPEN][place] = names[place]
        else:
            colour = colours.SERIES[digest(names[members[0]].encode()) % len(colours.SERIES)]
            by_colour[colour][place] = f"{names[place]}, in {name}, a group of {len(members)}"
    for colour, hover in by_colour.items():
        places = list(hover)
        yield go.Scatter(
            x=overview.position[places, 0],
            y=overview.position[places, 1],
            mode="markers",
            marker={"size": sizes[places], "color": colour, "line": {"width": 0}},
            hovertext=as_text(hover.values()),
            hoverinfo="text",
            customdata=places,
            showlegend=False,
            unselected=_NO_DIMMING,
        )


def _in_view(points: Matrix, extent: Matrix) -> NDArray[np.bool_]:
    return np.asarray(((points > extent[:, 0]) & (points < extent[:, 1])).all(axis=1))


def graph_of(overview: Overview, members: Sequence[str], links: Sequence[Link]) -> go.Figure:
    """The marker in the middle of each line has that link's number as `customdata`."""
    row = {name: i for i, name in enumerate(members)}
    place = {name: i for i, name in enumerate(overview.names)}
    places = [place[name] for name in members]
    position = overview.position[places]
    if len(members) <= _SPRINGS_UP_TO:
        graph = nx.empty_graph(len(members))
        graph.add_edges_from((row[k.a], row[k.b]) for k in links if k.standing is Standing.APPROVED)
        position = np.array(list(nx.kamada_kawai_layout(graph).values()), dtype=np.float32)
    traces, handles = [], []
    for standing, colour in reversed(colours.OF_STANDING.items()):
        numbers = [i for i, link in enumerate(links) if link.standing is standing][:_MOST_LINKS]
        if numbers:
            ends = np.array([(row[links[i].a], row[links[i].b]) for i in numbers])
            is_open = standing is Standing.OPEN
            line = {
                "color": colours.FAINT if is_open else colour,
                "width": 1 if is_open else 2,
                "dash": "solid" if standing is Standing.APPROVED else "dot",
            }
            traces.append(_lines(position, ends, standing.capitalize(), line))
            x, y = position[ends].mean(axis=1).T
            hover = as_text(
                f"{links[i].a} with {links[i].b}: "
                f"{standing}{' by ' * bool(links[i].decided_by)}{links[i].decided_by}"
                for i in numbers
            )
            marker = {
                "size": 5 if is_open else 9,
                "color": colour,
                "symbol": "diamond",
                "line": {"width": 0},
            }
            handles.append(
                go.Scatter(
                    x=x,
                    y=y,
                    mode="markers",
                    marker=marker,
                    hovertext=hover,
                    hoverinfo="text",
                    customdata=numbers,
                    unselected=_NO_DIMMING,
                    showlegend=False,
                )
            )
    recipes = [overview.recipes[p] for p in places]
    nodes = go.Scatter(
        x=position[:, 0],
        y=position[:, 1],
        mode="markers+text" if len(members) <= _SPRINGS_UP_TO else "markers",
        text=as_text(members),
        textposition="top center",
        textfont={"size": 12 if len(members) < 25 else 10},
        hovertext=as_text(
            f"{name}, in {count:,} recipes" for name, count in zip(members, recipes, strict=True)
        ),
        hoverinfo="text",
        marker={
            "size": _sizes(recipes, 9, 26),
            "color": colours.PRIMARY_ON_DARK,
            "opacity": 1,
            "line": {"width": 0},
        },
        showlegend=False,
        cliponaxis=False,
        unselected=_NO_DIMMING,
    )
    margin = {"l": 40, "r": 40, "t": 30, "b": 10}
    return figure(
        [*traces, *handles, nodes],
        300 if len(members) < 8 else 460,
        **_CANVAS,
        margin=margin,
    )


def heatmap_of(distances: Distances, places: Sequence[int], names: Sequence[str]) -> go.Figure:
    labels = as_text(names)
    heatmap = go.Heatmap(
        z=distances.block(np.array(places), np.array(places)),
        x=labels,
        y=labels,
        zmin=0,
        zmax=1,
        colorscale="Viridis",
        reversescale=True,
        colorbar={"title": {"text": "Distance"}, "thickness": 12},
        hovertemplate="%{y}<br>%{x}<br>%{z:.2f}<extra></extra>",
    )
    axis = {"type": "category", "tickfont": {"size": 10}, "showgrid": False, "nticks": 45}
    return figure(
        [heatmap], 720, xaxis=axis | {"tickangle": -60}, yaxis=axis | {"autorange": "reversed"}
    )


def _sizes(recipes: Sequence[int], least: float, most: float) -> Matrix:
    use = np.array(recipes, dtype=np.float32) ** 0.4
    return np.asarray(least + (most - least) * use / max(1, use.max()), dtype=np.float32)


def _lines(position: Matrix, pairs: Pairs, name: str, line: dict[str, Any]) -> Any:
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


def _labels(overview: Overview, extent: Matrix, room: Matrix) -> go.Scatter:
    """The names of the largest groups, then of the most used ingredients, for as many as fit."""
    letter, line = room * np.ptp(extent, axis=1)
    groups = sorted(overview.groups.items(), key=lambda g: (-len(g[1]), -overview.recipes[g[1][0]]))
    anchors = overview.position[[members[0] for _, members in groups]]
    names, spots, lengths = [], np.empty((0, 2)), np.empty(0)
    for i in np.flatnonzero(_in_view(anchors, extent))[:250].tolist():
        name, gaps = groups[i][0], np.abs(spots - anchors[i])
        if not ((gaps[:, 0] < letter * (lengths + len(name) + 4) / 2) & (gaps[:, 1] < line)).any():
            names.append(name)
            spots, lengths = np.vstack([spots, anchors[i]]), np.append(lengths, len(name))
    return go.Scatter(
        x=spots[:, 0],
        y=spots[:, 1],
        mode="text",
        text=as_text(names),
        textposition="top center",
        textfont={"size": 11},
        hoverinfo="skip",
        showlegend=False,
        cliponaxis=False,
    )
