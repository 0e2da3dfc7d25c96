"""Assessments, each a pure function of marks and a few facts."""
