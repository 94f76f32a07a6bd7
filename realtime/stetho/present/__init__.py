"""Words and pictures, for any screen or page."""
