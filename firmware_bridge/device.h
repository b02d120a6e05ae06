/* A model on a board, with its front end, labels and saved copy, all in one block of memory. */
#ifndef ART_DEVICE_H
#define ART_DEVICE_H

#include <stdbool.h>

#include "front.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Bytes in each write to storage: a multiple of 8 that divides a page. */
#ifndef ART_STORE_UNIT
#if defined(PICO_ON_DEVICE) || defined(ARDUINO_ARCH_RP2040)
#define ART_STORE_UNIT 256 /* its flash is programmed only in whole pages */
#elif defined(__MBED__)
#define ART_STORE_UNIT 32 /* an STM32H7's word, which takes one write between erases */
#elif defined(ESP_PLATFORM)
#define ART_STORE_UNIT 16 /* a block of encrypted flash */
#else
#define ART_STORE_UNIT 8
#endif
#endif
#ifndef ART_INK_ROOM
#define ART_INK_ROOM 512 /* points of one character that the ink front end holds */
#endif

/* cdef-begin */
#define ART_SECTION_NOTES 1163153230 /* "NOTE": the labels, then what only the host reads */

/* Copies n bytes from an address that counts from 0. Like every hook, it returns 0 if it could. */
typedef int (*art_read_at)(void *context, size_t at, void *bytes, size_t n);

/* Two slots, one after the other, each a whole number of pages. A write is one aligned unit, and
 * no unit is written twice without an erase. Memory that needs no erasing, such as EEPROM, is one
 * page a slot, and erasing it need only overwrite the first unit. */
typedef struct {
    art_read_at read;
    int (*write)(void *context, size_t at, const void *bytes, size_t n);
    int (*erase)(void *context, size_t page_at);
    void *context;
    size_t slot_bytes, page_bytes;
} art_storage;

/* The third value in a row for the ink front end. The first two are x and y, or with ART_PEN_DONE
 * the top and baseline of the writing, which are equal if unknown. */
typedef enum { ART_PEN_UP, ART_PEN_DOWN, ART_PEN_DONE } art_pen;

typedef struct art_front_end art_front_end;
extern const art_front_end *const art_all_front_ends[5];

/* Start from all zeros, and set what you need of the first group. */
typedef struct {
    void *memory; /* 8-byte aligned */
    size_t memory_bytes;
    const art_storage *storage;
    const art_front_end *const *front_ends; /* ends with NULL */
    art_type row_type;                      /* of raw rows */
    uint16_t min_confidence;                /* out of ART_CERTAIN */
    art_read_at built_in;                   /* a model file in the firmware */
    uint32_t origin; /* names that file: a model saved under another origin is not restored */

    art_model *model; /* NULL while there is none */
    art_scratch *scratch;
    art_front front;
    const art_front_end *front_end; /* NULL unless the model has one that is listed */
    void *front_state, *features;
    uint8_t *notes;
    size_t notes_at, notes_bytes;
    uint8_t slot; /* 1 or 2 for the one that holds the latest saved model, or 0 */
    bool found;   /* the latest row completed a sample */
    bool unsaved;
} art_device;

/* Reads a model file. After an error there is no model. */
art_status art_device_load(art_device *device, art_move move, void *context);

/* Bytes of the block that are in use. */
size_t art_device_used(const art_device *device);
/* cdef-end */

/* A firmware lists those that it wants, and the linker drops the others. */
extern const art_front_end art_window_front_end, art_gesture_front_end, art_sound_front_end,
    art_ink_front_end;

/* ---- Getting and keeping a model ---- */

/* One of up to 8 equal parts of the board's own storage, counted from 0: (0, 1) is all of it. NULL
 * if it has none that is known or free (docs/boards.md). */
const art_storage *art_board_storage(uint8_t part, uint8_t parts);

/* Call this first. Loads the latest saved model, or else the built-in one. */
art_status art_device_restore(art_device *device);

/* Starts an empty model. With a front end, n_inputs may be 0. `front` may be NULL. */
art_status art_device_create(art_device *device, const art_config *config, const art_front *front);

/* A power cut at any moment leaves either this model or the one saved before. */
art_status art_device_save(art_device *device);

art_status art_device_write(const art_device *device, art_move move, void *context);

/* For exported code: lays out the front end that `device->front` describes, from this offset in the
 * block on. */
art_status art_device_place_front(art_device *device, size_t at);

/* ---- Using it ----
 * A sample is n_inputs values, or NULL for the one that the front end has just found. */

/* The answer's probability is its confidence. Below min_confidence its label is ART_NONE. */
art_status art_device_predict(art_device *device, const void *sample, art_type type,
                              art_vote *answer);
art_status art_device_learn(art_device *device, const void *sample, art_type type, uint16_t label);
void art_device_forget(art_device *device, uint16_t label);

/* Gives the front end one row of row_type. Returns 1 if that completes a sample, 0, or an error. */
int art_device_push(art_device *device, const void *row);

/* Tells the front end of a gap in the rows. */
void art_device_interrupt(art_device *device);

/* A label as UTF-8 text; NULL for ART_NONE, or for a class that the host has not named. */
const char *art_device_label(const art_device *device, uint16_t label);

#ifdef __cplusplus
}
#endif

#endif
