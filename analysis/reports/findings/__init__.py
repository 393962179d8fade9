"""What the page says in sentences, beyond its answer."""
