"""The natives of core reflection: java.lang.Class and java.lang.reflect."""
