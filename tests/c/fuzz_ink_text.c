/* libFuzzer target: three bytes choose the columns, and the rest is a stroke of UNIPEN or InkML. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/text/ink_text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static double xy[2 * ART_INK_MAX_POINTS];
    if (size < 3) return 0;
    char *text = memcpy(calloc(size - 2, 1), data + 3, size - 3);
    int count = art_read_points(text, size - 3, data[0] % 4, data[1] % 4, data[2] % 4, 1, -2, xy);
    for (int i = 0; i < 2 * count; i++)
        if (!isfinite(xy[i])) abort();
    free(text);
    return 0;
}
