name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {python: "3.11", checked: "0"}
          - {python: "3.12", checked: "1"}
          - {python: "3.13", checked: "0"}
    runs-on: ubuntu-latest
    env:
      VQIMAGE_CHECKED: ${{ matrix.checked }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: sudo apt-get update && sudo apt-get install -y ffmpeg gifsicle pngcheck
      - run: pip install -e ".[test,heic]"
      - run: pytest --numprocesses=auto

  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install -e ".[test,lint,heic]"
      - run: ruff check . && ruff format --check .
      - run: mypy
      - run: lint-imports
