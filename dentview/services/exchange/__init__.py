"""Bringing images and readings in, and handing them out: to files, to researchers and to a PACS."""
