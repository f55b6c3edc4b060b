"""Bytecode to graph in one walk, which also inlines, folds, numbers values and drops redundant checks and loads."""
