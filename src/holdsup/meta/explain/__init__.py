"""The `explain` command."""
