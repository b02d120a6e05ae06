/* Joins the pyart-stream core to an Arduino's serial port and EEPROM. */
#ifndef PYART_STREAM_H
#define PYART_STREAM_H

#include <Arduino.h>

#include "art_bridge.h"

/* Has the bridge serve this device on a port that is already open. */
void art_bridge_begin(art_bridge *bridge, art_device *device, Stream &port);

/* All of an AVR's EEPROM, as two slots. NULL on other boards, which need storage of your own. */
const art_storage *art_eeprom();

#endif
