"""A user's own recordings and labels: reading them, and training and scoring on them."""
