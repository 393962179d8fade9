"""Reading a user's code once, so that its version and its runs cannot change with its files."""
