"""Reader studies: protocols and statistics."""
