/* Joins the pyart-stream core to an Arduino's serial port. */
#ifndef PYART_STREAM_H
#define PYART_STREAM_H

#include <Arduino.h>

#include "art.h"

/* Has the bridge serve this device on a port that is already open. */
void art_bridge_begin(art_bridge *bridge, art_device *device, Stream &port);

/* art_board_storage(0, 1) on an AVR, and NULL on other boards. */
const art_storage *art_eeprom();

#endif
