"""The Java compiler, which runs in its own process: bytecode to graph to machine code."""
