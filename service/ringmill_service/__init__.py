"""The HTTP service and the command line. Private: use the routes and `ringmill`."""
