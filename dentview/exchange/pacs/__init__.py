"""Talking to a PACS over DIMSE."""
