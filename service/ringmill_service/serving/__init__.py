"""The process around the application: its socket, connections, signals and workers."""
