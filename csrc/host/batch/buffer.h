/* A model file in memory. */
#ifndef ART_HOST_BUFFER_H
#define ART_HOST_BUFFER_H

#include "../../art.h"

/* cdef-begin */
typedef struct {
    uint8_t *bytes;
    size_t length, at;
} art_buffer;
void art_open_buffer(art_file *file, int reading, art_buffer *buffer);
/* cdef-end */

#endif
