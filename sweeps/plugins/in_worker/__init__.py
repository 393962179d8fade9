"""What happens inside a worker process, the only place where a user's code runs."""
