"""Reference libraries: reading the formats that people keep them in, and writing BibTeX. No Django."""
