"""The steps that solvers are made of: random draws, crossovers, mutations and populations."""
