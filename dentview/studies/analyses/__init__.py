"""From the answers of each design to its tables and plots."""
