// Learns gestures with no host, and keeps them across a reset.
//
// Wire a joystick, or two axes of an analog accelerometer, to A0 and A1, a button from pin 2 to
// ground, and a LED for each gesture to pins 3, 4 and 5.
//
// Each press of the button chooses the next gesture to teach, whose LED then blinks: make that
// gesture a few times. The press after the last one saves, and from then on a gesture lights its
// LED. Hold the button during a reset to start afresh.
#include <PyartStream.h>

const uint8_t CHANNELS[] = {A0, A1};
const uint8_t LEDS[] = {3, 4, 5};
const uint8_t BUTTON = 2;
const uint8_t RECOGNIZING = sizeof LEDS;
const uint32_t ROW_MICROSECONDS = 20000; // also longer than a button bounces

// As large as half of an Uno's EEPROM can keep.
const uint8_t POINTS = 3, CATEGORIES = 6, REST_ROWS = 15;

const art_front_end *const frontEnds[] = {&art_gesture_front_end, NULL};
alignas(8) uint8_t memory[1200];
art_device device;
uint8_t teaching = RECOGNIZING;
uint16_t recognized = ART_NONE;
bool wasPressed;
uint32_t lastRow;

art_status startAfresh() {
    art_front front = {};
    front.kind = ART_FRONT_GESTURE;
    front.channels = sizeof CHANNELS;
    front.size = POINTS;
    front.hop = REST_ROWS;
    front.rate = 1000000000 / ROW_MICROSECONDS;
    art_config config = {};
    config.learner = ART_STREAM;
    config.bits = 8;
    config.max_categories = CATEGORIES;
    return art_device_create(&device, &config, &front);
}

void setup() {
    Serial.begin(115200);
    pinMode(BUTTON, INPUT_PULLUP);
    for (uint8_t pin : LEDS) pinMode(pin, OUTPUT);
    device.memory = memory;
    device.memory_bytes = sizeof memory;
    device.storage = art_eeprom();
    device.front_ends = frontEnds;
    device.row_type = ART_INT32;
    bool restored = art_device_restore(&device) == ART_OK && device.front_end &&
                    device.front.channels == sizeof CHANNELS;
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

void onGesture() {
    art_vote answer;
    if (teaching != RECOGNIZING) {
        if (art_device_learn(&device, NULL, ART_INT32, teaching) != ART_OK) return;
        Serial.print(F("learned "));
        Serial.println(teaching + 1);
    } else if (art_device_predict(&device, NULL, ART_INT32, &answer) == ART_OK &&
               answer.label != ART_NONE) {
        recognized = answer.label;
        Serial.print(F("gesture "));
        Serial.println(recognized + 1);
    }
}

void loop() {
    if (micros() - lastRow < ROW_MICROSECONDS) return;
    lastRow = micros();

    bool pressed = !digitalRead(BUTTON);
    if (pressed && !wasPressed) onPress();
    wasPressed = pressed;

    int32_t row[sizeof CHANNELS];
    for (uint8_t i = 0; i < sizeof CHANNELS; i++) row[i] = analogRead(CHANNELS[i]);
    if (art_device_push(&device, row) == 1) onGesture();

    for (uint8_t i = 0; i < sizeof LEDS; i++) {
        digitalWrite(LEDS[i], i == recognized || (i == teaching && millis() & 256));
    }
}
