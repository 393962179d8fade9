"""Where batches run: on threads of this process, or on Ray."""
