"""Compiled code: asking for it, installing it, and leaving it."""
