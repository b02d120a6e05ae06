#include "ink_text.h"

#include <ctype.h>
#include <math.h>

#include "decimal.h"

/* A prefix holds until the next: ! a value, ' its change, and " the change in that. */
typedef struct {
    char prefix;
    double written, value, change;
} channel;

static const char *past_spaces(const char *at, char separator) {
    while (*at != separator && (*at == ' ' || (*at >= '\t' && *at <= '\r'))) at++;
    return at;
}

/* A * repeats what was written before. T, F and ? are values, but no coordinates. */
static const char *read_trace_value(const char *at, channel *into, bool is_coordinate) {
    if (*at == '!' || *at == '\'' || *at == '"') into->prefix = *at, at = past_spaces(at + 1, ',');
    if (*at == '*' || (!is_coordinate && (*at == 'T' || *at == 'F' || *at == '?'))) return at + 1;
    const char *mark = at + (*at == '-');
    if (*mark != '#' || !isxdigit((unsigned char)mark[1]))
        return decimal_read(at, true, false, &into->written);
    char *end;
    into->written = (*at == '-' ? -1 : 1) * (double)strtoull(mark + 1, &end, 16);
    return end;
}

static double next_value(channel *of, bool is_first) {
    if (of->prefix == '!') {
        of->change = is_first ? 0 : of->written - of->value;
        return of->value = of->written;
    }
    of->change = of->written + (of->prefix == '"' ? of->change : 0);
    return of->value += of->change;
}

int art_read_points(const char *text, size_t size, size_t width, size_t x, size_t y, double x_scale,
                    double y_scale, double *xy) {
    const char separator = width ? '\n' : ',', *end = text + size;
    channel across = {'!', 0, 0, 0}, down = across, other = across;
    int count = 0;
    for (const char *at = text; at < end; at++) {
        size_t column = 0;
        for (; (at = past_spaces(at, separator)) < end && *at != separator; column++) {
            channel *into = column == x ? &across : column == y ? &down : &other;
            at = width ? decimal_read(at, true, false, &into->written)
                       : read_trace_value(at, into, into != &other);
            if (!at || (width && at < end && past_spaces(at, 0) == at)) return ART_POINTS_NO_NUMBER;
        }
        if (!column) continue;
        if (column <= x || column <= y || (width && column != width)) return ART_POINTS_BAD_WIDTH;
        if (count == ART_INK_MAX_POINTS) return ART_POINTS_TOO_MANY;
        xy[0] = next_value(&across, !count) * x_scale, xy[1] = next_value(&down, !count) * y_scale;
        if (!isfinite(xy[0]) || !isfinite(xy[1])) return ART_POINTS_INFINITE;
        xy += 2, count++;
    }
    return count;
}
