"""Planning and analysing an animal experiment."""
