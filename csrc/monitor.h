/* Faults that show only over time, in rows that may each look normal: a sensor that sticks, and a
 * level that has shifted. */
#ifndef ART_MONITOR_H
#define ART_MONITOR_H

#include "art.h"

#ifdef __cplusplus
extern "C" {
#endif

/* cdef-begin */
typedef enum { ART_NO_FAULT, ART_FAULT_SHIFTED, ART_FAULT_STUCK } art_fault;

/* What is known of one input's recent values. A stream starts with zeros, one for each input. */
typedef struct {
    int64_t last;
    int32_t level;   /* the moving mean, less the class's, in positions */
    uint16_t run;    /* rows that have had the last value */
    uint8_t longest; /* such run that has ended */
    uint8_t fault;   /* an art_fault */
} art_trace;

/* Takes the stream's next row, and returns the gravest of its channels' faults.
 *
 * A channel is stuck when it has stood still for over 20 rows, and ten times as long as it ever did
 * in teaching, unless it hardly moved there. A shift is seen only by a default learner that has one
 * class and profiles. */
art_fault art_monitor(const art_model *model, art_trace *channels, const void *row, art_type type);
/* cdef-end */

#ifdef __cplusplus
}
#endif

#endif
