"""Proof that streaming features equal batch features."""
