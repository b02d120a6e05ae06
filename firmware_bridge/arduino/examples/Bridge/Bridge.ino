// Holds a model that the host sends, teaches and takes back:
//
//   pyart-stream board /dev/ttyACM0 push walk.art --shrink
//
// In loop(), use the model with art_device_predict and art_device_learn.
#include <PyartStream.h>

#if defined(RAMEND) && RAMEND < 0x1000
const size_t MEMORY_BYTES = 1216; // an Uno needs the rest for its stack
#else
const size_t MEMORY_BYTES = 6144;
#endif

alignas(8) uint8_t memory[MEMORY_BYTES];
art_device device;
art_bridge bridge;

void setup() {
    Serial.begin(115200);
    device.memory = memory;
    device.memory_bytes = sizeof memory;
    device.storage = art_eeprom();
    art_device_restore(&device);
    art_bridge_begin(&bridge, &device, Serial);
}

void loop() { art_bridge_poll(&bridge); }
