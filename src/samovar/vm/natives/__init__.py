"""JNI, and the entry points that the class library's native code calls."""
