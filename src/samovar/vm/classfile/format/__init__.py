"""The format checks of JVMS 4.8, which a class file passes before the parser trusts it."""
