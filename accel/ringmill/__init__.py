"""SWIFFT and SWIFFTX hashing, and exact polynomial arithmetic in rings."""
