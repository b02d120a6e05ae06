/* Rewrites JSON lines as the lines of cells that rows.h reads. */
#ifndef ART_HOST_JSON_H
#define ART_HOST_JSON_H

#include <stddef.h>

/* cdef-begin */
#define JSON_MAX_DEPTH 32
#define JSON_MAX_NAME 200

/* An object becomes "name":value cells, with nested values named by their path, and an array of
 * plain values becomes cells without names. null becomes ?, and a line break in a string a zero
 * byte. Comments stay. Any other line is put behind the `mark`. The text must end in '\n'. Returns
 * the length of the result, which is whole only if that is within `room`. */
size_t json_flatten(const char *text, size_t length, const char *mark, size_t mark_length,
                    char *out, size_t room);
/* cdef-end */

#endif
