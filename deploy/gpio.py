"""Reads `pyart-stream run --json` and holds a pin high while the answer is one label.

Its arguments are the GPIO's number and the label. The pin goes low when the answers end.
"""

import json
import signal
import sys

from gpiozero import DigitalOutputDevice

# systemd signals both ends of the pipe, and dying at once would leave the pin as it was.
signal.signal(signal.SIGTERM, signal.SIG_IGN)
pin, wanted = DigitalOutputDevice(int(sys.argv[1])), sys.argv[2]
try:
    for line in sys.stdin:
        pin.value = str(json.loads(line)["label"]) == wanted
finally:
    pin.off()
