"""From an optimized graph, through LLVM, to a relocatable blob."""
