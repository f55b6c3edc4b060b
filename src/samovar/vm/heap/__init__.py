"""The Java heap: allocation, barriers and the collector."""
