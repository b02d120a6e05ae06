#ifndef ART_HOST_INFINITE_H
#define ART_HOST_INFINITE_H

#include <stddef.h>

/* cdef-begin */
/* The place of the first infinite value, or n. */
size_t art_first_infinite(const double *values, size_t n);
/* cdef-end */

#endif
