"""Matching and ranking put together. The site and the `rank` command both pick papers here, with no Django."""
