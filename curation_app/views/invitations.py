"""The Team page's personal links."""

import streamlit as st

from curation_app.project import Project
from curation_app.project.people import Role
from curation_app.views.feedback import act
from curation_app.views.text import plain
from curation_app.web.gate import link_for


def draw_invitations(project: Project) -> None:
    address = "/".join((st.context.url or "").split("/")[:3])
    me, people = project.who(), project.invitations.people()
    if not people:
        st.info(
            "Once anyone is invited, everybody must sign in, you too. So make your own link first."
        )
        if st.button("Make my link", type="primary"):
            link = link_for(address, project.invitations.invite(me.name, Role.RESEARCHER))
            st.code(link, language=None)
            st.link_button("Sign in with it", link, type="primary")
            st.caption("Keep it: it is shown only this once.")
        return
    with (
        st.form("invite", clear_on_submit=True),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        name = st.text_input("Name", max_chars=80)
        role = st.selectbox("Role", [role.value for role in Role], width=180)
        invited = st.form_submit_button("Invite")
    if invited:
        st.code(link_for(address, project.invitations.invite(name, role)), language=None)
        st.caption(
            f"Send this to {plain(name)}. It is shown only this once, and replaces any earlier "
            "link of theirs."
        )
        people = project.invitations.people() if name != me.name else []
    for person in people:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"{person.name}, {person.role}", width=320)
            if person.name != me.name:
                st.button(
                    "Revoke",
                    key=f"revoke {person.name}",
                    on_click=act,
                    args=(
                        lambda name=person.name: project.invitations.revoke(name),
                        f"The link of {person.name} is revoked.",
                    ),
                )
