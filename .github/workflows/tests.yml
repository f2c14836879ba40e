# The tests on each real system, with the oldest and the newest Python. The published models are not in the
# repository, so their tests skip here; PP-OCRv4 comes with RapidOCR's wheel.
name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    name: ${{ matrix.system }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, ubuntu-24.04-arm, windows-2025, macos-15]
        # The tests of ONNX export need ONNX Runtime, which has no wheel for 3.15.
        python: ["3.10", "3.14"]
        include:
          - python: "3.10"
            oldest: numpy==1.26.4 llvmlite==0.49.0
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: pyproject.toml
      - name: Install
        run: |
          python -m pip install ".[dev]" --requirement requirements/rapidocr.txt ${{ matrix.oldest }}
          python -m pip install --no-deps --ignore-requires-python rapidocr-paddle==1.4.5
      - name: Describe the machine
        run: yuloh doctor
      - name: Train, export and predict
        run: yuloh exec examples/digits/demo.py
      - name: Test
        run: python -m pytest -q --numprocesses auto --maxprocesses 4 --dist worksteal
