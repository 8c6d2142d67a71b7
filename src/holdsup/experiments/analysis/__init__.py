"""The analysis of a batch of experiments, simulated or real."""
