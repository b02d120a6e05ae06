/* The model file's section that says which front end feeds the model. */
#ifndef ART_FRONT_H
#define ART_FRONT_H

#include "art.h"

#ifdef __cplusplus
extern "C" {
#endif

/* cdef-begin */
#define ART_SECTION_FRONT 1414419014 /* "FRNT" */

typedef enum {
    ART_FRONT_NONE,
    ART_FRONT_INK,
    ART_FRONT_STROKES,
    ART_FRONT_WINDOW,
    ART_FRONT_GESTURE,
    ART_FRONT_SOUND
} art_front_kind;

/* Leave at zero what the front end does not use. */
typedef struct {
    uint32_t rate;      /* rows in 1,000 seconds while it was taught, or 0 if unknown */
    uint16_t channels;  /* values in a raw row */
    uint16_t size, hop; /* as each front end's header says */
    uint8_t kind, options;
} art_front;

/* Writes the whole section. When reading, call it on meeting ART_SECTION_FRONT. */
void art_file_front(art_file *file, art_front *front);
/* cdef-end */

#ifdef __cplusplus
}
#endif

#endif
