name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read

jobs:
  tests:
    strategy:
      matrix:
        # The quick tier runs without Blender's module, which shows that it needs none.
        command: [.ci/run, scripts/test --quick]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        id: python
        with: { python-version: "3.11" }
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ strategy.job-index }}
      - uses: actions/cache@v4
        with:
          path: .tools
          key: tools-${{ strategy.job-index }}-${{ steps.python.outputs.python-version }}-${{ hashFiles('tests/requirements.txt', 'tests/package.json') }}
      - run: ${{ matrix.command }}

  install:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.11", cache: pip, cache-dependency-path: tests/requirements.txt }
      - run: sudo apt-get update && sudo apt-get install libgl1 libsm6 libxfixes3 libxi6 libxkbcommon0 libxrender1
      - run: scripts/check-install

  rust:
    strategy:
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: Swatinem/rust-cache@v2
      - run: cargo test --locked --workspace
