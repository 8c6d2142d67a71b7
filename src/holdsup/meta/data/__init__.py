"""A review's table, as effects with their variances."""
