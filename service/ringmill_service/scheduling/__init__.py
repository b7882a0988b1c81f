"""The way from a job to an engine and back."""
