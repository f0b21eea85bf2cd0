"""Classifying labelled points with a code book."""
