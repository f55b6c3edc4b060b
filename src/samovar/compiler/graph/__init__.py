"""The graph IR: SSA values in basic blocks, with the frame states that lead back to the interpreter."""
