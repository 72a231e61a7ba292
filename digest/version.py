"""The version of this release. Raise it for each one, or pip takes a new wheel for the one that it has."""

VERSION = "0.2.0"
