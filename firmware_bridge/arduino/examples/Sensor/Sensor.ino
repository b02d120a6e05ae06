// Streams three analog inputs to the host, which does the learning:
//
//   pyart-stream run /dev/ttyACM0 --model sensor.art
//
// While a button from pin 2 or pin 3 to ground is held, each row carries that button's label.

#if defined(ARDUINO_ARCH_ESP32) && !defined(A0)
// Some of these boards lack the names. ::A1 is the board's own if it has one, and else this one.
namespace unnamed {
const uint8_t A0 = 255, A1 = 255, A2 = 255;
}
using namespace unnamed;
const uint8_t CHANNELS[] = {::A0, ::A1, ::A2};
static_assert(::A0 != 255 && ::A1 != 255 && ::A2 != 255,
              "This board does not name all of A0, A1, A2. Put the numbers of its analog pins in "
              "CHANNELS, and delete this check.");
#else
const uint8_t CHANNELS[] = {A0, A1, A2};
#endif
const uint8_t FIRST_BUTTON = 2, SECOND_BUTTON = 3;
const uint32_t ROW_MICROSECONDS = 20000;

uint32_t lastRow;

void setup() {
    pinMode(FIRST_BUTTON, INPUT_PULLUP);
    pinMode(SECOND_BUTTON, INPUT_PULLUP);
    Serial.begin(115200);
    Serial.println();
    Serial.println(F("x,y,z,label"));
}

void loop() {
    if (micros() - lastRow < ROW_MICROSECONDS) return;
    lastRow += ROW_MICROSECONDS;
    for (uint8_t pin : CHANNELS) {
        Serial.print(analogRead(pin));
        Serial.print(',');
    }
    Serial.println(!digitalRead(FIRST_BUTTON)    ? "first"
                   : !digitalRead(SECOND_BUTTON) ? "second"
                                                 : "?");
}
