"""What every compiled solver shares: a run's counts and budget, the loop over seeds, and its launch."""
