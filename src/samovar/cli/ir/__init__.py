"""`samovar ir`: testing the shape of compiled code, and showing it. See docs/ir.md."""
