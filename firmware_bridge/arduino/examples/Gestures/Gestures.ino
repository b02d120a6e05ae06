// Learns gestures with no host, and keeps them across a reset.
//
// Wire a joystick, or two axes of an analog accelerometer, to A0 and A1, a button from pin 2 to
// ground, and a LED for each gesture to pins 3, 4 and 5.
//
// Each press of the button chooses the next gesture to teach, whose LED then blinks: make that
// gesture a few times. The press after the last one saves, and from then on a gesture lights its
// LED. Hold the button during a reset to start afresh. The sensor must be at rest then.
//
// The library's own gesture front end finds and describes gestures better, but it and the learner
// together need more flash than an Uno has.
#include <PyartStream.h>

#if defined(__AVR__) && (FLASHEND < 0x7FFF || (FLASHEND == 0x7FFF && defined(USBCON)))
#error "The learner does not fit this board's flash. Use the Sensor sketch, and learn on the host."
#endif

#if defined(ARDUINO_ARCH_ESP32) && !defined(A0)
// Some of these boards lack the names. ::A1 is the board's own if it has one, and else this one.
namespace unnamed {
const uint8_t A0 = 255, A1 = 255;
}
using namespace unnamed;
const uint8_t CHANNELS[] = {::A0, ::A1};
static_assert(::A0 != 255 && ::A1 != 255,
              "This board does not name all of A0, A1. Put the numbers of its analog pins in "
              "CHANNELS, and delete this check.");
#else
const uint8_t CHANNELS[] = {A0, A1};
#endif
const uint8_t LEDS[] = {3, 4, 5};
const uint8_t BUTTON = 2;
const uint8_t RECOGNIZING = sizeof LEDS;
const uint32_t ROW_MICROSECONDS = 20000; // also longer than a button bounces

// A gesture starts when a channel leaves its level, and ends after some rows near it again.
const int16_t MOTION = 40;
const uint8_t REST_ROWS = 15, LONGEST = 150;

// It is described by each channel's mean over a few equal stretches of time. Half of an Uno's
// EEPROM keeps a model of this size.
const uint8_t STRETCHES = 3, CATEGORIES = 9;

alignas(8) uint8_t memory[768];
art_device device;
uint8_t teaching = RECOGNIZING;
uint16_t recognized = ART_NONE;
bool wasPressed;
uint32_t lastRow;

int16_t level[sizeof CHANNELS];
int8_t course[LONGEST][sizeof CHANNELS];
uint8_t rows, stillRows;

art_status startAfresh() {
    art_config config = {};
    config.learner = ART_STREAM;
    config.bits = 8;
    config.n_inputs = STRETCHES * sizeof CHANNELS;
    config.max_categories = CATEGORIES;
    return art_device_create(&device, &config, NULL);
}

void setup() {
    Serial.begin(115200);
#ifdef ARDUINO_ARCH_ESP32
    analogReadResolution(10); // as on the others
#endif
    pinMode(BUTTON, INPUT_PULLUP);
    for (uint8_t pin : LEDS) pinMode(pin, OUTPUT);
    device.memory = memory;
    device.memory_bytes = sizeof memory;
    device.storage = art_board_storage(0, 1);
    bool restored = art_device_restore(&device) == ART_OK &&
                    art_get_config(device.model)->n_inputs == STRETCHES * sizeof CHANNELS;
    for (uint8_t c = 0; c < sizeof CHANNELS; c++) level[c] = analogRead(CHANNELS[c]);
    wasPressed = !digitalRead(BUTTON);
    if (restored && !wasPressed) {
        Serial.println(F("restored"));
    } else {
        Serial.println(startAfresh() == ART_OK ? F("empty") : F("too little memory"));
    }
    lastRow = micros();
}

void onPress() {
    teaching = (teaching + 1) % (RECOGNIZING + 1);
    recognized = ART_NONE;
    if (teaching == RECOGNIZING && device.unsaved) {
        Serial.println(art_device_save(&device) == ART_OK ? F("saved") : F("not saved"));
    }
}

void onGesture(uint8_t length) {
    int32_t sample[STRETCHES * sizeof CHANNELS];
    for (uint8_t i = 0; i < STRETCHES * sizeof CHANNELS; i++) {
        uint8_t from = i % STRETCHES * length / STRETCHES,
                to = (i % STRETCHES + 1) * length / STRETCHES;
        int16_t sum = 0;
        for (uint8_t row = from; row < to; row++) sum += course[row][i / STRETCHES];
        sample[i] = sum / (to - from);
    }
    art_vote answer;
    if (teaching != RECOGNIZING) {
        if (art_device_learn(&device, sample, ART_INT32, teaching) != ART_OK) return;
        Serial.print(F("learned "));
        Serial.println(teaching + 1);
    } else if (device.model &&
               art_predict(device.model, device.scratch, sample, ART_INT32,
                           STRETCHES * sizeof CHANNELS, &answer) == ART_OK &&
               answer.label != ART_NONE) {
        recognized = answer.label; // art_device_predict adds a confidence, for a kilobyte of flash
        Serial.print(F("gesture "));
        Serial.println(recognized + 1);
    }
}

void watchForGesture() {
    bool moving = false;
    for (uint8_t c = 0; c < sizeof CHANNELS; c++) {
        int16_t offset = analogRead(CHANNELS[c]) - level[c];
        moving |= abs(offset) > MOTION;
        course[rows][c] = offset / 8;
    }
    if (!moving && !rows) return;
    stillRows = moving ? 0 : stillRows + 1;
    if (++rows < LONGEST && stillRows < REST_ROWS) return;
    if (stillRows == REST_ROWS && rows >= REST_ROWS + 2 * STRETCHES) onGesture(rows - REST_ROWS);
    rows = 0;
}

void loop() {
    if (micros() - lastRow < ROW_MICROSECONDS) return;
    lastRow = micros();

    bool pressed = !digitalRead(BUTTON);
    if (pressed && !wasPressed) onPress();
    wasPressed = pressed;

    watchForGesture();

    for (uint8_t i = 0; i < sizeof LEDS; i++) {
        digitalWrite(LEDS[i], i == recognized || (i == teaching && millis() & 256));
    }
}
