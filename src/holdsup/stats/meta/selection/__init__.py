"""Scoring many models at once."""
