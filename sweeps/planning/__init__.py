"""From a sweep as the user wrote it to checked configurations and seeds."""
