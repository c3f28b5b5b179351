"""The graph of one group."""

from collections.abc import Sequence

import networkx as nx
import numpy as np
import plotly.graph_objects as go

from curation_app import colours
from curation_app.figures.network import CANVAS, NO_DIMMING, lines_of, sizes_of
from curation_app.figures.style import as_text, figure
from curation_app.project.groups import Link, Overview
from pita_core.curation.decisions import Standing

_SPRINGS_UP_TO = 120
_MOST_LINKS = 1500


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
            traces.append(lines_of(position, ends, standing.capitalize(), line))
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
                    unselected=NO_DIMMING,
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
            "size": sizes_of(recipes, 9, 26),
            "color": colours.PRIMARY_ON_DARK,
            "opacity": 1,
            "line": {"width": 0},
        },
        showlegend=False,
        cliponaxis=False,
        unselected=NO_DIMMING,
    )
    margin = {"l": 40, "r": 40, "t": 30, "b": 10}
    return figure(
        [*traces, *handles, nodes],
        300 if len(members) < 8 else 460,
        **CANVAS,
        margin=margin,
    )
