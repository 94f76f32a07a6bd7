"""Playing recordings to the Analyzer, and the metrics, splits and pages of any score."""
