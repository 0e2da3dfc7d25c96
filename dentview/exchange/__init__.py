"""Translation of marks and findings to and from files."""
