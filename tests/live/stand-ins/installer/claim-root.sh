#!/bin/sh
# shellcheck disable=SC2034 # dracut stops unless a module knows the root device.
root=installer rootok=1
