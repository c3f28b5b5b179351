"""Benchmarks and builds. Run each as `python -m scripts.NAME`."""
