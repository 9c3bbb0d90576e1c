"""Cinder's own stand-in backend, which can also grow a volume."""

from cinder.tests.fake_driver import FakeLoggingVolumeDriver


class Driver(FakeLoggingVolumeDriver):  # type: ignore[misc]
    def extend_volume(self, volume: object, new_size: int) -> None:
        pass
