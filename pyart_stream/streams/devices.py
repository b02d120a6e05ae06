"""The devices that share a source, and the limit on how many there may be."""

import numpy as np

from .messages import Report, quoted
from .table.faults import RateLimit
from .table.rows import Rows, spoiled

MAX_DEVICES = 10_000
MAX_NAME = 100  # characters


class Devices:
    """`names` are those that have been heard. None is ever dropped."""

    def __init__(self, report: Report) -> None:
        self.names: set[str] = set()
        self._report, self._limit = report, RateLimit()

    def admit(self, rows: Rows) -> Rows:
        """The rows, of which those without a device that may be followed are now bad."""
        if rows.devices is None or self.names.issuperset(devices := rows.devices.tolist()):
            return rows
        for device, is_usable in zip(devices, rows.usable.tolist(), strict=True):
            if is_usable and device not in self.names:
                if not (fault := self._fault(device)) and not rows.suspect:
                    self.names.add(device)
                elif fault and not rows.repeated and self._limit.allows():
                    self._report(f"A row was skipped: {fault}.")
        is_known = np.array([device in self.names for device in devices])
        return spoiled(rows, ~is_known)._replace(
            devices=np.where(is_known, rows.devices, np.array(None))
        )

    def _fault(self, device: str | None) -> str | None:
        if not device:
            return "it names no device"
        if len(device) > MAX_NAME:
            return f"its device's name, {quoted(device)}, has over {MAX_NAME} characters"
        if len(self.names) >= MAX_DEVICES:
            return f"{quoted(device)} is new, and the limit is {MAX_DEVICES:,} devices"
        return None
