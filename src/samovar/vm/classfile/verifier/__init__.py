"""Bytecode verification: type checking (JVMS 4.10.1) here, and type inference (4.10.2) by the JDK's libverify."""
