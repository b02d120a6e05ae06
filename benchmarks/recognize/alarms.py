"""False alarms and misses on real machines, for docs/accuracy.md."""

import tempfile

from benchmarks.report import write_table
from pyart_stream.bridge import export
from tests.support import alarm_trials as trials


def main() -> None:
    orders = [trials.fan(order)[1] for order in trials.FAN_ORDERS]
    found = {"fan, worst of three orders": trials.Marks(*map(max, zip(*orders, strict=True)))}
    with tempfile.TemporaryDirectory() as folder:
        small = export(trials.fan()[0], folder, memory=30_000).model
    found["fan, shrunk to 30 KB"] = trials.on_fan(small)
    found["bearings, at the taught load"] = trials.bearings(other_load=False)
    found["bearings, at another load"] = trials.bearings(other_load=True)
    found |= {f"wand, {count} examples each": trials.wand(count) for count in (5, 30)}
    rows = [[name, *(f"{share:.1%}" for share in marks)] for name, marks in found.items()]
    f1, false_alarms = trials.pump()
    rows.append(["SKAB pump, settled", f"{false_alarms:.1%}", f"F1 {f1:.2f}"])
    write_table("accuracy.md", "alarms", ["data", "false alarms", "missed"], rows)


if __name__ == "__main__":
    main()
