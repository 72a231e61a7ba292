"""An optional language model, which grades the candidates for readers' subjects and writes a line for each pick."""
