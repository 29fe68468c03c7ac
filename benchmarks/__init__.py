"""Measurements of speed and validity. Run them with ``python -m benchmarks``."""
