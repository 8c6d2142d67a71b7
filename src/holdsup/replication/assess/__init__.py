"""The `assess` command."""
