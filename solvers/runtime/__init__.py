"""What every compiled solver shares: a run's counts and budget, its clocks, and the loop over a batch's seeds."""
