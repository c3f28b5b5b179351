"""`python -m curation_app` is `pita`, which is how `torchrun` starts it."""

from curation_app.cli import main

main()
