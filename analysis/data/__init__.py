"""A frame of runs as a study: its configurations, series and samples."""
