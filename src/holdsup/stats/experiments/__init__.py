"""Contrasts of group means, their multiplicity, and the two-stage posterior."""
