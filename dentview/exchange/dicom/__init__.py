"""Images and results as DICOM objects."""
