"""Compilation, parameter checks, messages and types, open to every folder."""
