/* art_monitor over a block of rows. */
#ifndef ART_HOST_MONITORING_H
#define ART_HOST_MONITORING_H

#include "../../monitor.h"

/* cdef-begin */
/* Gives each value's fault. `channels` has a row for each stream, and `streams` says which one each
 * row is of; NULL means the first. */
void art_monitor_rows(const art_model *model, art_trace *channels, const uint32_t *streams,
                      const double *rows, size_t n, uint8_t *faults);
/* cdef-end */

#endif
