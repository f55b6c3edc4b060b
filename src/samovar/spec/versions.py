"""samovar's own version, and the Java release that it implements."""

VERSION = "0.1.0"
JAVA_RELEASE = 25
ANNOTATIONS_JAR = "lib/samovar-annotations.jar"  # In a home.
