"""Tuning: a race among each solver's settings, and then its winner and its default on fresh seeds."""
