"""One group: its graph, why two members are together, and changing it."""

from functools import partial

import streamlit as st

from curation_app.figures.group_graph import graph_of
from curation_app.project import Project
from curation_app.project.decisions import Names
from curation_app.project.groups import Attention, Group, Overview
from curation_app.views.attention import draw_concern
from curation_app.views.feedback import act
from curation_app.views.pair_panel import coloured, decision_buttons, show_history
from curation_app.views.text import plain
from pita_core.curation.decisions import Force, Kind


def draw_group(
    project: Project, overview: Overview, chosen: str, concerns: list[Attention]
) -> None:
    group = project.groups.of(chosen)
    if len(group.members) == 1:
        st.info(f"{plain(chosen)} is in no group yet. Add pairs suggests partners for it.")
        return
    st.subheader(f"{plain(group.name)} · {len(group.members)}", anchor=False)
    for concern in [c for c in concerns if c.approvals[0].a in group.members][:1]:
        draw_concern(project, concern)
    links = project.groups.links(chosen)

    def clicked() -> None:
        for point in st.session_state["graph"].selection.points:
            if point.get("customdata") is not None:
                link = links[point["customdata"]]
                st.session_state["link"] = (link.a, link.b)

    st.plotly_chart(
        graph_of(overview, group.members, links),
        key="graph",
        on_select=clicked,
        selection_mode="points",
        config={"displayModeBar": False, "scrollZoom": True},
    )
    pair = st.session_state.get("link")
    if pair and set(pair) <= set(group.members):
        _link(project, pair)
    else:
        st.caption("Click the diamond on a line to see who decided that pair, or to change it.")
    with st.expander("Why are these two together?"):
        _why(project, group, chosen)
    if project.who().is_researcher:
        with st.expander("Remove a member, or split the group"):
            _split(project, group, chosen)
        with (
            st.expander("Name this group"),
            st.form("name-group", border=False, clear_on_submit=True),
        ):
            st.text_input("Name", key="group-name", max_chars=80)
            st.form_submit_button(
                "Save the name",
                on_click=act,
                args=(
                    lambda: project.groups.rename(group.members[0], st.session_state["group-name"]),
                    "The group is named.",
                ),
            )


def _link(project: Project, pair: Names) -> None:
    with st.container(border=True):
        standing = project.decisions.standing(*pair)
        st.markdown(f"**{plain(pair[0])}** with **{plain(pair[1])}** is {standing}")
        show_history(project.decisions.history(*pair))
        with st.container(horizontal=True):
            decision_buttons(project, [pair], "link", _force(project))


def _why(project: Project, group: Group, chosen: str) -> None:
    other = st.selectbox(
        f"{plain(chosen)} and",
        [m for m in group.members if m != chosen],
        index=None,
        placeholder="Another member",
        key=f"why {chosen}",
    )
    for link in project.groups.chain(chosen, other) if other else ():
        left, right = st.columns([5, 2], vertical_alignment="center")
        left.text(
            f"{link.a} → {link.b}, approved by {link.decided_by}, similarity {link.cosine:.2f}"
        )
        with right:
            decision_buttons(project, [(link.a, link.b)], "why", _force(project), [Kind.REJECT])


def _split(project: Project, group: Group, chosen: str) -> None:
    leaving = st.multiselect(
        "Take out", group.members, default=[chosen], key=f"leaving {chosen}", select_all=False
    )
    if not 0 < len(leaving) < len(group.members):
        st.caption("Choose one member to remove it, or several to make a group of their own.")
        return
    plan = project.groups.preview_split(leaving)
    st.caption(f"That leaves {len(group.members) - len(leaving)} together, by these rulings:")
    for kind, pairs in ((Kind.REJECT, plan.reject), (Kind.APPROVE, plan.approve)):
        if pairs:
            lines = (
                f"{coloured(kind, kind.capitalize())} {plain(f'{a} with {b}')}"
                for a, b in pairs[:30]
            )
            st.markdown("  \n".join(lines))
    done = f"{', '.join(leaving[:5])} {'is' if len(leaving) == 1 else 'are'} out of the group."
    label = "Remove it" if len(leaving) == 1 else "Split the group"
    if plan.unlike:
        a, b = plan.unlike[0]
        st.warning(
            f"{plain(a)} and {plain(b)} are not alike, so this may be two groups. Take out all "
            "members of one of them, or let them part."
        )
    with st.container(horizontal=True):
        split = partial(project.groups.split, leaving, plan)
        st.button(
            label, type="secondary" if plan.unlike else "primary", on_click=act, args=(split, done)
        )
        if plan.unlike:
            apart = partial(split, approve_unlike=False)
            st.button(f"{label}, and let them part", on_click=act, args=(apart, done))


def _force(project: Project) -> Force:
    return Force.RULING if project.who().is_researcher else Force.OPINION
