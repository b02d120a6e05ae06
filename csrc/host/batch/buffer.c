#include "buffer.h"

#include <string.h>

static int read_buffer(void *context, void *bytes, size_t n) {
    art_buffer *buffer = context;
    if (n > buffer->length - buffer->at) return -1;
    memcpy(bytes, buffer->bytes + buffer->at, n);
    buffer->at += n;
    return 0;
}

static int write_buffer(void *context, void *bytes, size_t n) {
    art_buffer *buffer = context;
    if (n > buffer->length - buffer->at) return -1;
    memcpy(buffer->bytes + buffer->at, bytes, n);
    buffer->at += n;
    return 0;
}

void art_open_buffer(art_file *file, int reading, art_buffer *buffer) {
    art_file_open(file, reading, reading ? read_buffer : write_buffer, buffer);
}
