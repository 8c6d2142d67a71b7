"""What the user asked for: the design file, its groups and its stages."""
