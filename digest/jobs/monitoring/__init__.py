"""Finding what is wrong with a running site, and telling the operator."""
