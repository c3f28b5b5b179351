"""Word vectors -> pairs -> decisions -> groups -> distance matrices."""
