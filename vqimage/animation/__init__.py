"""Frames: compositing them, their differences, and scenes."""
