// Holds a model that the host sends, teaches and takes back:
//
//   pyart-stream board /dev/ttyACM0 push walk.art --shrink
//
// In loop(), use the model with art_device_predict and art_device_learn. An Uno or a Nano has
// little flash left for that.
#include <PyartStream.h>

#if defined(__AVR__) && FLASHEND < 0x7FFF
#error "The Bridge sketch needs 32 KB of flash. On this board, use the Sensor sketch."
#endif

// The rest of the RAM is for the stack, the serial port and your own code.
#if defined(__AVR__) && RAMEND - RAMSTART < 4096
const size_t MEMORY_BYTES = 1216; // Uno, Nano, Leonardo
#elif defined(__AVR__) && RAMEND - RAMSTART < 8191
const size_t MEMORY_BYTES = RAMEND - RAMSTART + 1 - 2048; // Nano Every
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
    device.storage = art_board_storage(0, 1);
    art_device_restore(&device);
    art_bridge_begin(&bridge, &device, Serial);
}

void loop() { art_bridge_poll(&bridge); }
