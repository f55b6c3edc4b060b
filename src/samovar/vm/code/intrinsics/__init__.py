"""Methods of the class library, written as snippets. `spec/intrinsics.py` says which each stands for.

A snippet has the method's parameters. One that leaves rare cases to the method returns a word, or DECLINED before it
has changed anything. Long bodies are plain functions, which stay in the library and are called without a safepoint.
"""
