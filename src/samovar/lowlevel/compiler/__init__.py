"""The compiler from the subset to LLVM IR. `program.Program` drives it, and `units` gives the result."""
