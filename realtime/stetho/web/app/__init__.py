"""The app: a local server, its shell, and the Listen and Examine screens."""
