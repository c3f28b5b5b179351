"""What people touch: the `Project` API, the pages, the `pita` command and the worker."""
