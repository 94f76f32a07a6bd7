"""Sound for the listener's ears. None of it reaches the analysis or the recording."""
