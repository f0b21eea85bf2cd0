"""The calls that users make: each joins files, images and learners into one job."""
