"""Formulas and contrasts, which experiments and meta-analyses share."""
