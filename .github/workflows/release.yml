# A tag such as v0.1.0 tests and builds on each system, and publishes the files and the page.
# Started by hand, it does all but publish.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    env:
      CARGO_INCREMENTAL: 0
      # The source package and the page are the same everywhere, so one runner builds them.
      PARTS: archive wheel ${{ matrix.runner == 'ubuntu-24.04' && 'source page' || '' }}
      TAG: ${{ github.event_name == 'push' && github.ref_name || '' }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: dtolnay/rust-toolchain@stable
        with:
          targets: wasm32-unknown-unknown
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      # These runners have neither Golly nor the maintainers' test data, which CI=true insists on.
      - name: Test the library and the command
        run: CI=false cargo test --locked --no-fail-fast
      - name: Build
        run: |
          read -ra parts <<<"$PARTS"
          python release/build.py --tag "$TAG" --only "${parts[@]}"
      - name: Use the archive and the wheel without Rust
        run: python release/smoke_test.py
      - name: Test the Python package
        run: |
          python -m pip install "$(echo dist/*.whl)[test]"
          python -m pytest
      - uses: actions/upload-artifact@v5
        with:
          name: dist-${{ matrix.runner }}
          path: dist
          if-no-files-found: error

  files:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          pattern: dist-*
          merge-multiple: true
      - run: |
          sha256sum lidka-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes lidka-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}

  page:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/download-artifact@v6
        with:
          name: dist-ubuntu-24.04
      - run: unzip -q lidka-*-page.zip && mv lidka-*-page site
      - uses: actions/upload-pages-artifact@v4
        with:
          path: site
      - id: deploy
        uses: actions/deploy-pages@v4
