#version=RHEL9
# guest runs ubuntu24.04, so its installer's files are in autoinstall/guest/.
# This file has no commands, and clears no disk.
