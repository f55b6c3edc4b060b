"""The interpreter, and the side stack that indexes every Java frame."""
