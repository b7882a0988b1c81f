"""The routes: bytes to jobs, and results to bytes."""
