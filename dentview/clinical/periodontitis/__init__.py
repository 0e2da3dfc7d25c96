"""From a visit's images to a chart, a provisional diagnosis and change over time."""
