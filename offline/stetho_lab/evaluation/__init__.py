"""Scores on patients that a model never heard, through the Analyzer that users run."""
