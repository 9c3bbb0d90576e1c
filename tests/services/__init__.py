"""The services that rackc configures, run for real. `run.sh` starts this in a sandbox."""
