/* Groups live pen strokes into characters, by a pause or by the pen moving on. The caller keeps
 * the points; this keeps only where they lie. */
#ifndef ART_SEGMENTER_H
#define ART_SEGMENTER_H

#include "ink.h"

#ifdef __cplusplus
extern "C" {
#endif

/* cdef-begin */
#define ART_SEGMENTER_SLOTS 64        /* strokes that can be waiting */
#define ART_SEGMENTER_GROUPS 6        /* and the characters, or parts of one, that they form */
#define ART_SEGMENTER_REACH 536870911 /* coordinates are clamped to plus or minus this */

typedef struct {
    uint64_t slots; /* a bit for each of its strokes; none if the group is unused */
    int32_t left, top, right, bottom;
    int32_t widest; /* of its strokes */
} art_stroke_group;

/* To start, zero it and set `pause`, in the unit of the times, such as milliseconds. */
typedef struct {
    art_stroke_group groups[ART_SEGMENTER_GROUPS], stroke;
    uint32_t pause, lifted;
    uint8_t pause_only; /* set it for symbols with wide gaps inside */
    uint8_t slot;       /* where the caller keeps the stroke that is open, or the next one */
    uint8_t finished;   /* groups that wait to be taken */
} art_segmenter;

/* Takes one report from the pen. With the pen up the position is not used, so this also tells the
 * time while the pen is silent. Times may wrap around. */
void art_segmenter_feed(art_segmenter *segmenter, art_point at, int down, uint32_t time);

/* Ends the open stroke and every character. */
void art_segmenter_flush(art_segmenter *segmenter);

/* The slots of the next finished character, or 0. After each of the calls above, take until 0. */
uint64_t art_segmenter_take(art_segmenter *segmenter);
/* cdef-end */

#ifdef __cplusplus
}
#endif

#endif
