"""Compiled code and profiles that outlive the process. docs/cache.md tells the whole story."""
