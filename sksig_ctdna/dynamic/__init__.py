"""Risk after each draw, and molecular response."""
