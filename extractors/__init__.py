"""Signals: each module reads a batch of accounts and emits evidence for candidate countries."""
