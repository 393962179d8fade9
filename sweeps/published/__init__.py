"""Claims from the literature, and rerunning them."""
