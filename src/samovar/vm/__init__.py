"""The virtual machine, written in the subset and compiled to libjvm.so."""
