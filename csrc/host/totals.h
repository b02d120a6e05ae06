/* Tells the row of sums or means that ends many a spreadsheet from the data above it. */
#ifndef ART_HOST_TOTALS_H
#define ART_HOST_TOTALS_H

#include <math.h>

#include "rows.h"

#define TOTALS_ROUNDING 0.002 /* a sheet saves what it shows, but sums what it holds */
#define TOTALS_TELLING_ROWS 8 /* fewer may add up by chance */

static const char *const TOTALS_CAPTIONS[] = {
    "total",  "totals", "total:",  "grand total", "sum", "sum:", "summe", "gesamt",
    "totale", "totaal", "average", "average:",    "avg", "mean", NULL};

typedef enum { TOTALS_NO, TOTALS_IF_CAPTIONED, TOTALS_SURELY } totals_verdict;

static inline totals_verdict totals_judge(const rows_totals *totals, const double *row) {
    totals_verdict verdict = TOTALS_NO;
    for (uint32_t i = 0; i < totals->count; i++) {
        const rows_sum *above = totals->columns + i;
        const double value = row[above->slot];
        if (isnan(value)) continue;
        const double largest = above->high > -above->low ? above->high : -above->low;
        const double slack = TOTALS_ROUNDING * (fabs(value) + largest);
        const bool is_sum = fabs(value - above->sum) <= slack;
        const bool is_mean = fabs(value * above->count - above->sum) <= slack * above->count;
        if (!(is_sum | is_mean) || above->count < 2) return TOTALS_NO;
        const bool telling = above->count >= TOTALS_TELLING_ROWS && above->low < above->high;
        if (is_sum && telling && fabs(value) > 2 * largest)
            verdict = TOTALS_SURELY;
        else if (!verdict && !totals->caption_is_data &&
                 (is_sum ? value != 0 : telling && value != floor(value)))
            verdict = TOTALS_IF_CAPTIONED;
    }
    return verdict;
}

static inline void totals_add(rows_totals *totals, const double *row) {
    for (rows_sum *column = totals->columns; column < totals->columns + totals->count; column++) {
        const double value = row[column->slot];
        if (isnan(value)) continue;
        column->low = value < column->low ? value : column->low;
        column->high = value > column->high ? value : column->high;
        column->sum += value;
        column->count++;
    }
}

#endif
