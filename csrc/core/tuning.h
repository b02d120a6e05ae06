/* The tuned constants of the default learner and of the ranges. One setting serves all data.
 * docs/default-learner.md says what each mechanism is worth. */
#ifndef ART_TUNING_H
#define ART_TUNING_H

/* ---- Throughout ---- */

/* Samples in a row that are no coincidence: so many rises make a clock, and so many of one label a
 * lesson of its own. Fewer notice sooner, and are fooled more often. */
#define ART_RUN 16
/* Samples that make a thing known: a box gains no more inertia, and a class's own calibration takes
 * over. More average out noise, and follow later. */
#define ART_MATURE 64
/* Bits: a squared distance this much smaller than its like counts as none. More keep finer detail,
 * and let a sensor at rest add more boxes. */
#define ART_CLOSE 6
/* A share too slight to trust, out of 32,768: of a vote, an error, a class or an axis. More guards
 * against flukes and slips, and blunts confidence. */
#define ART_SLIGHT 256

/* ---- Ranges ---- */

/* Surveys while a model grows e-fold. More mend a poor range sooner, and take time. */
#define ART_SURVEYS 6
/* Samples between surveys in a grown model, with the same trade. */
#define ART_SURVEY_GAP 2048
/* Boxes that a survey draws. More choose better, and take time and scratch. */
#define ART_PICKS 32
/* Ranges outside, within which a value may well be real; and deviations that a slow feature may
 * wander for each spread. More let junk in sooner. */
#define ART_MILD 4
/* Positions that count as noise however tight a class is. More turn to a log scale sooner. */
#define ART_RESOLUTION 1024
/* The fall in confusion, out of 1,024, that repays a change of scale. Less fit the data more
 * closely, and round the boxes more often. */
#define ART_WORTH_MOVING 32
/* Confusion, out of 1,024, for two classes that a new range would put in one cell. More guards what
 * was taught, and keeps real but far values out for longer. */
#define ART_COLLAPSE 4096

/* ---- The answer ---- */

/* Log, in 256ths of a bit, of the power of distance by which a vote falls at first, with one
 * feature. More suits clean data, and less noisy. */
#define ART_FIRST_SHARPNESS 128
/* Points along a number's axis at which a profile counts. More see finer shapes, from more rows. */
#define ART_KNOTS 8
/* Samples of all the classes together that a class's counts start from. More suit small classes. */
#define ART_SMOOTHING 8

/* ---- Familiarity ---- */

/* Samples that a class's spread follows; its reach follows four times as many. More are steadier,
 * and slower. */
#define ART_MEMORY 512
/* Times that a far sample outweighs a near one in those. More raise fewer false alarms. */
#define ART_LEAN 8
/* Spreads up to which a gap counts for little. More let one feature stand out among hundreds, and
 * miss a slight change in all. */
#define ART_NOISE 2
/* Spreads that one feature can count for within its range. More notice a fault in one feature, and
 * more rare but harmless values too. */
#define ART_STRANGEST 12
/* Log, in 256ths of a bit, of the strangeness that is half familiar to a class with a handful of
 * samples. More miss more. */
#define ART_STRANGE 1200

/* ---- Learning the metric and the vote ---- */

/* The first rate of gradient descent, out of 32,768. More learn from fewer rows, and jitter. */
#define ART_RATE 1536
/* Reviews after which that has fallen by the root of two. More follow drift, and jitter. */
#define ART_SETTLING 1500
/* Doubt, in 32nds, for a box that was wholly to blame. More follow drift, and heed noise. */
#define ART_DOUBT 24
/* Whole mistakes that a class can be blamed for after its last sample. More learn from longer runs
 * of other classes, and wear an absent class down further. */
#define ART_CREDIT 8

/* ---- Learning boxes ---- */

/* Boxes up to which every new sample is kept; past 16 features, that for every 16. More are more
 * accurate, and slower. */
#define ART_ROOMY 512
/* The chance, out of 65,535, from which a sample's class needs no new box. The same trade. */
#define ART_SURE 61440
/* Samples a box, from which boxes are no longer like samples: few are rehearsed, and a full
 * model would rather move them than replace them. Fewer suit tight budgets, and more drift. */
#define ART_CRAMPED 8
/* How far a new box moves to a sample, out of 32,768. More follow drift, and heed noise. */
#define ART_PULL 12000
/* The share of that, out of 32,768, for a side that has the sample within it. Less give larger
 * boxes, which need fewer of them, and blur borders. */
#define ART_INWARD 26000
/* Pairs of boxes that are weighed for one merge. More suit tight budgets, and cost a scan each. */
#define ART_MERGE_TRIES 2

#endif
