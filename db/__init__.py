"""SQLite through SQLModel: tables, queries and Alembic migrations."""
