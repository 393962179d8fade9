"""The short runs that try a user's code before its sweep."""
