"""Class files: parsing, format checks and verification."""
