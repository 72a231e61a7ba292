"""The production ranker on files, for the `rank` command and the benchmarks. No Django."""
