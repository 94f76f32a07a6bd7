"""Training: scenes are staged from recordings, a causal network learns them, and it is exported."""
