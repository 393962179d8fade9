"""Tables and boards as text."""
