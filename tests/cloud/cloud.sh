#!/bin/sh
# Runs the package in this folder with Debian's Python. Without arguments, it prints its usage.
PYTHONPATH=$(dirname "$0")/.. exec /usr/bin/python3 -B -m cloud "$@"
