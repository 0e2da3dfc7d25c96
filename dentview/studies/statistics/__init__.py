"""The statistics of reader studies, on plain arrays."""
