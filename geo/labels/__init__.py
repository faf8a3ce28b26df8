"""Joins `labeling`, which knows only strings, to users' tables."""
