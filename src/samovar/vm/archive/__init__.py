"""The start-up archive: the JDK's common classes, already parsed, and the objects of its module graph."""
