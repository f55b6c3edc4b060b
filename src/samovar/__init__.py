"""A Java 25 virtual machine written in Python."""
