import os
import sys

import yaml

# Subiquity reads this file again after the early commands.
with open("/autoinstall.yaml") as file:
    document = yaml.safe_load(file)
actions = document.get("autoinstall", document)["storage"]["config"]
devices = iter(sys.argv[1:])
for action in actions:
    if action["type"] == "disk":
        action["path"] = next(devices)
    # With BIOS, GRUB goes on the disks and not on an EFI partition.
    elif action["type"] == "partition" and not os.path.isdir("/sys/firmware/efi"):
        action["grub_device"] = False
with open("/autoinstall.yaml", "w") as file:
    yaml.safe_dump(document, file)
