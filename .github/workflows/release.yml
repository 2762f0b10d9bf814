# Builds the archives, the wheels and the npm package, and tries each. It publishes nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95.0"

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # A program runs on the C library that it was built with, and on later ones.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: pip install maturin==1.12.6
      - run: python scripts/release.py --wheel
      - name: Try the archive and the wheel
        run: |
          mkdir target/unpacked
          tar -xzf target/dist/*.tar.gz -C target/unpacked --strip-components 1
          sh target/unpacked/smoke
          pip install --no-index target/dist/*.whl
          sh scripts/smoke "$(command -v memcourt)"
      - uses: actions/upload-artifact@v6
        with:
          name: built-${{ matrix.os }}
          path: target/dist

  npm:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v6
        with:
          pattern: built-*
          path: target/dist
          merge-multiple: true
      - run: python3 scripts/npm_package.py target/dist/*.tar.gz
      - uses: actions/upload-artifact@v6
        with:
          name: npm
          path: target/dist/*.tgz

  try-npm:
    needs: npm
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v6
        with:
          name: npm
      - run: |
          npm install --global ./memcourt-*.tgz
          sh scripts/smoke "$(command -v memcourt)"
