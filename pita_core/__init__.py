"""The science: recipes, curation and the model. It imports neither `db` nor Streamlit."""
