"""Verdicts on published values, and their report."""
