"""An offline viewer and annotator for dental images."""
