"""Methods of the class library, written as snippets. `compiler/backend/intrinsics.py` says which each stands for."""
