"""From results folders to frames, filtered or exported."""
