"""Compilation, parameter checks and types, open to every folder."""
