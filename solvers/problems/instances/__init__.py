"""The data of tours and graphs: read from files, or drawn at random."""
