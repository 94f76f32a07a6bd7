"""Examinations and one patient's results: on disk, combined and exported."""
