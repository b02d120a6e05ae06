/* What the sketches use of Arduino.h, for checking their syntax. A test writes pins.h. */
#pragma once
#include <stdint.h>
#include <stdlib.h>

#include "pins.h"

#define F(text) text
enum { OUTPUT, INPUT_PULLUP };

struct Stream {
    void begin(long baud);
    template <class... Values> void print(Values...);
    template <class... Values> void println(Values...);
};
extern Stream Serial;

void pinMode(uint8_t pin, uint8_t mode), digitalWrite(uint8_t pin, uint8_t level);
void analogReadResolution(uint8_t bits);
int analogRead(uint8_t pin), digitalRead(uint8_t pin);
uint32_t millis(), micros();
