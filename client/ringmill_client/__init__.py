"""The Python client of a ringmill service."""
