"""Simulated sound for training and scoring. The demo's simulator is kept apart from it."""
