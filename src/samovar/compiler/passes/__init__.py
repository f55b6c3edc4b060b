"""Passes over a whole graph. `pipeline` lists them."""
