"""Reads text tables as people save them: cells, then layout, then features and labels."""
