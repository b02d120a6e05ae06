"""Reads `pyart-stream run --json` and holds a pin high while the answer is one label.

pyart-stream run ... --json | python3 gpio.py 17 open
"""

import json
import sys

from gpiozero import DigitalOutputDevice

pin, wanted = DigitalOutputDevice(int(sys.argv[1])), sys.argv[2]
for line in sys.stdin:
    pin.value = str(json.loads(line)["label"]) == wanted
