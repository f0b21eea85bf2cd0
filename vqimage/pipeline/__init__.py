"""The calls on one source: read, learn, remap, write."""
