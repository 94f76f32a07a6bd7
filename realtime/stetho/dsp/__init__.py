"""Signal processing: every stage gives the same bits however its input is cut into blocks."""
