"""Judging and sizing replications."""
