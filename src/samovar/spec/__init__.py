"""What the VM and the compiler agree on: opcodes, layouts and messages."""
