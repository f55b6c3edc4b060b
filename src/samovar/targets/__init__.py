"""One module per instruction set: encodings, stubs, registers and byte order."""
