"""The native side of the management beans, in java.management and jdk.management."""
