"""Judging, sizing and simulating replications and translations."""
