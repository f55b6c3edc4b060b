"""Java agents: the part of JVM TI through which the JDK's libinstrument transforms classes as they load."""
