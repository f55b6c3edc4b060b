"""Builds the library, finds the JDK and lays out the Java home."""
