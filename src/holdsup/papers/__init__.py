"""The three papers, reproduced through the public functions."""
