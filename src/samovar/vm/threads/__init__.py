"""Threads, safepoints and monitors."""
