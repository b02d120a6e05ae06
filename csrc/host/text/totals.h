/* Tells the row of sums or means that ends many a spreadsheet from the data above it. */
#ifndef ART_HOST_TOTALS_H
#define ART_HOST_TOTALS_H

#include <math.h>

#include "rows.h"

#define TOTALS_ROUNDING 0.002  /* a sheet saves what it shows, but sums what it holds */
#define TOTALS_TELLING_ROWS 8  /* fewer may add up by chance */
#define TOTALS_TELLING_SUM 100 /* and a spike in one column of counts may hit a smaller sum */

static const char *const TOTALS_CAPTIONS[] = {
    "total",  "totals", "total:",  "grand total", "sum", "sum:", "summe", "gesamt",
    "totale", "totaal", "average", "average:",    "avg", "mean", NULL};

/* A table has one row of either at most. Without TOTALS_SURE, it takes a caption to be one. */
enum { TOTALS_SUMS = 1, TOTALS_MEANS = 2, TOTALS_SURE = 4 };

/* What the row's numbers may be, if each is its column's sum or mean. */
static inline unsigned totals_judge(const rows_totals *totals, const double *row) {
    unsigned signs = 0, evidence = 0;
    for (const rows_sum *above = totals->columns; above < totals->columns + totals->count;
         above++) {
        const double value = row[above->slot];
        if (isnan(value)) continue;
        const double largest = above->high > -above->low ? above->high : -above->low;
        const double slack = TOTALS_ROUNDING * (fabs(value) + largest);
        const bool is_sum = fabs(value - above->sum) <= slack;
        const bool is_mean = fabs(value * above->count - above->sum) <= slack * above->count;
        if (!(is_sum | is_mean) || above->count < 2) return 0;
        const bool telling = above->count >= TOTALS_TELLING_ROWS && above->low < above->high;
        if (is_sum && value != 0) signs |= TOTALS_SUMS;
        if (is_sum && telling && fabs(value) > 2 * largest)
            evidence += value == floor(value) && fabs(value) < TOTALS_TELLING_SUM ? 1 : 2;
        if (!is_sum && telling && value != floor(value)) signs |= TOTALS_MEANS;
    }
    if (evidence >= 2) signs |= TOTALS_SURE;
    return signs & totals->found ? 0 : signs;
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
