"""Meta-analysis and meta-regression."""
