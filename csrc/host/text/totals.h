/* Tells a spreadsheet's rows of sums and means from its data, by their caption and their numbers.
 */
#ifndef ART_HOST_TOTALS_H
#define ART_HOST_TOTALS_H

#include <math.h>

#include "cells.h"

#define TOTALS_ROUNDING 0.002 /* a sheet saves what it shows, but sums what it holds */
#define TOTALS_TELLING_ROWS 8 /* a row may be the mean of fewer by chance */

static const char *const TOTALS_CAPTIONS[] = {
    "total", "totals",  "subtotal", "sum",  "summe", "zwischensumme", "gesamt", "totale", "totaal",
    "avg",   "average", "mean",     "合計", "合计",  "小計",          "小计",   "Итого",  NULL};

static inline bool totals_is_letter(char c) {
    return (lower(c) >= 'a' && lower(c) <= 'z') || (unsigned char)c >= 0x80;
}

/* Whether one of the text's words is a caption, as in "Grand total" and "walk Total". */
static bool totals_is_caption(rows_span text) {
    for (uint32_t start = 0, end = 0; start < text.length; start = ++end) {
        while (end < text.length && totals_is_letter(text.start[end])) end++;
        if (is_one_of((rows_span){text.start + start, end - start}, TOTALS_CAPTIONS)) return true;
    }
    return false;
}

/* Whether each of the row's numbers is the sum or the mean of its whole column or of its group. */
static inline bool totals_add_up(const rows_totals *totals, const double *row, bool of_group) {
    bool is_telling = false;
    for (const rows_sum *above = totals->columns; above < totals->columns + totals->count;
         above++) {
        const double value = row[above->slot];
        if (isnan(value)) continue;
        const double sum = above->sum - (of_group ? above->sum_before_group : 0);
        const double count = above->count - (of_group ? above->count_before_group : 0);
        const double slack = TOTALS_ROUNDING * (fabs(value) + above->largest);
        const bool is_sum = fabs(value - sum) <= slack;
        const bool is_mean = fabs(value * count - sum) <= slack * count;
        if (!(is_sum | is_mean) || count == 0) return false;
        is_telling |= is_sum ? value != 0 : count >= TOTALS_TELLING_ROWS && value != floor(value);
    }
    return is_telling;
}

static inline void totals_add(rows_totals *totals, const double *row) {
    for (rows_sum *column = totals->columns; column < totals->columns + totals->count; column++) {
        const double value = row[column->slot];
        if (isnan(value)) continue;
        column->largest = fabs(value) > column->largest ? fabs(value) : column->largest;
        column->sum += value;
        column->count++;
    }
}

static void totals_end_group(rows_totals *totals) {
    totals->has_groups = true;
    for (rows_sum *column = totals->columns; column < totals->columns + totals->count; column++)
        column->sum_before_group = column->sum, column->count_before_group = column->count;
}

#endif
