"""Value classes (JEP 401): objects without identity, which may lie flat in fields and arrays."""
