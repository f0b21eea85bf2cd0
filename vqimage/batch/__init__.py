"""Many files: finding them, naming the outputs, running the jobs and replacing safely."""
