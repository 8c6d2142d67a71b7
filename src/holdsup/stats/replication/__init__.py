"""The mathematics of replication success and of designing a replication."""
