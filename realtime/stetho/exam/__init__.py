"""A guided examination: its protocol, its folder, and the guide that walks through it."""
