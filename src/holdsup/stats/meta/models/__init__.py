"""Fitted models, and what follows from one."""
