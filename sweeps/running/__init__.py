"""Computing the runs that a folder lacks."""
