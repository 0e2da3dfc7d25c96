"""Patients, images and readings, kept in SQLite."""
