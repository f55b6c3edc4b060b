"""The Java Native Interface: the functions of `JNIEnv` and of `JavaVM`."""
