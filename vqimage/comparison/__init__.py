"""Comparing learners on images, and the report on it."""
