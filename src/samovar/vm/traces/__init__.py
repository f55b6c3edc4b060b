"""Stack traces, and the other questions that Java asks about its own stack."""
