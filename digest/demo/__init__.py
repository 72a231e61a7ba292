"""The whole job on sample papers and example readers."""
