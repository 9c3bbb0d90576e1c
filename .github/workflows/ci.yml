name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    container:
      # The consumers are Debian 12's, and the live test makes network and mount namespaces.
      image: rust:1.95-bookworm
      options: --privileged
    steps:
      - uses: actions/checkout@v4
        with:
          # The compat step builds the released commit.
          fetch-depth: 0
      - run: git config --global --add safe.directory "$PWD"
      - run: rustup component add clippy rustfmt
      # The wheel step gets actionlint with it.
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: .ci/run
