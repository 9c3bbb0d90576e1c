#version=RHEL9
# noble runs ubuntu24.04, so its installer's files are in autoinstall/noble/.
# This file has no commands, and clears no disk.
