"""PACS, DICOM results, annotation formats and research exports in the window."""
