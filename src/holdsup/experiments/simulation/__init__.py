"""Simulated experiments, their tallies and their lights."""
