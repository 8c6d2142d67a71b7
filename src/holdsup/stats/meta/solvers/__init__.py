"""The searches for variance parameters."""
