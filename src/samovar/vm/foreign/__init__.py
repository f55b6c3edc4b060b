"""The foreign function API: calls from Java to C functions, and back."""
