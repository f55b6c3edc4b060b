"""Merging neighbouring range checks, stores and loads within a block. See docs/merging.md."""
