"""`python -m vqimage`."""

from vqimage.cli import main

if __name__ == "__main__":
    main()
