"""Peephole rules as data, which the parser applies as it builds the graph and the tests prove."""
