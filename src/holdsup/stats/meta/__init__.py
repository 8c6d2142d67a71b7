"""Meta-analysis and meta-regression on arrays of estimates and their known sampling variances."""
