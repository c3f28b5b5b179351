"""The Streamlit pages. A view reads top to bottom like the page it draws."""
