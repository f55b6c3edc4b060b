"""The VM's life as a process: options, start-up, signals and exit."""
