"""Seeded layouts, as the keys of a node. Some do not fit their disks, which rackc must then say."""

from collections.abc import Iterator
from random import Random
from typing import Any

FEWEST_DISKS = {0: 2, 1: 2, 5: 3, 6: 4, 10: 4}


def volume(random: Random, mounts: Iterator[str], gigabytes: int, may_be_share: bool) -> dict[str, Any]:
    share = f"{random.randint(5, 45)}%" if may_be_share else None
    size = random.choice([None, share, f"{random.randint(3, gigabytes // 3)}GB",
                          f"{random.randint(2100, 9000)}MiB"])
    uses: list[dict[str, Any]] = [
        {"mount": next(mounts)}, {"mount": next(mounts), "fstype": "ext4", "mkfs_options": "-m 1"},
        {"mount": "swap"}, {"fstype": "ext4"}, {}]
    return ({"size": size} if size else {}) | random.choices(uses, [4, 2, 1, 1, 2])[0]


def layout(random: Random) -> dict[str, Any]:
    places = [f"/srv/{number}" for number in range(100)]
    places.insert(random.randrange(12), "/")
    mounts = iter(places)
    sizes = random.sample([60, 120, 480, 960, 1920], random.randint(1, 3))
    groups = {name: {f"v{number}": volume(random, mounts, min(sizes), True)
                     for number in range(random.randint(1, 4))}
              for name in random.sample(["system", "data", "more-data"], random.randint(0, 2))}
    disks = []
    for index, gigabytes in enumerate(sizes):
        partitions = [volume(random, mounts, gigabytes, False) for _ in range(random.randint(0, 2))]
        partitions += [{"volume_group": name} for name in groups if random.random() < 0.4]
        random.shuffle(partitions)
        disk: dict[str, Any] = {"size": f"{gigabytes}GB", "partitions": partitions}
        finds = [f"/dev/disk/by-path/pci-*-ata-{index}", {"size": disk["size"]},
                 {"model": f"Maker {index}*", "rotational": index == 1}, {"serial": f"S{index}-*"}]
        if random.random() < 0.4:
            level, fewest = random.choice(list(FEWEST_DISKS.items()))
            disk["raid"] = {"level": level, "count": fewest + random.choice([0, 0, 2])}
        else:
            finds.append(f"/dev/sd{'bcd'[index]}")
        if "raid" not in disk or random.random() < 0.7:
            disk["find"] = random.choice(finds)
        disks.append(disk)
    return {"disks": disks, "volume_groups": groups} | random.choice(
        [{}, {"firmware": "bios"}, {"firmware": "uefi"}])
