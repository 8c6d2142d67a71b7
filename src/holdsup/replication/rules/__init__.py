"""The success rules in reports."""
