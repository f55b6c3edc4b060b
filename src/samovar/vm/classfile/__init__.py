"""Class files: their symbols, constant pools and members, and the parser and verifier that check them."""
