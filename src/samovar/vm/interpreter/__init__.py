"""The bytecode interpreter, its frames and its profiles."""
