"""A session: a source, its analyzers, sinks and guide, driven by named commands."""
