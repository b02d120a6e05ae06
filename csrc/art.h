/* The pyart-stream core: freestanding C99 with no heap and no globals.
 *
 * A model is one block of memory that the caller owns. It holds no pointers, so it can be copied,
 * or read in place from flash. Calls work in a second block, the scratch. Calls that share a
 * scratch must not overlap, and nothing may overlap with a call that takes a non-const model.
 * A call that fails leaves the model unchanged. */
#ifndef ART_H
#define ART_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* cdef-begin */
#define ART_MAX_FEATURES 16384 /* a nominal input of a box learner counts max_values times */
#define ART_MAX_CATEGORIES 65535
#define ART_SMALL_MODEL 48 /* categories, up to which a model learns by fewer rules */
#define ART_MAX_CLASSES 65535
#define ART_MAX_VALUES 1024
#define ART_MAX_BYTES 2147483647
#define ART_MAX_RANKS 8
#define ART_NONE 65535    /* no label, or no category */
#define ART_CERTAIN 65535 /* a probability of 1 */
#define ART_ONE 16777216  /* a parameter of 1.0 */
#define ART_FILE_VERSION 2

typedef enum {
    ART_OK = 0,
    ART_ERR_ARG = -1,     /* a null or misaligned pointer, a wrong length, or a bad setting */
    ART_ERR_SPACE = -2,   /* the block is too small */
    ART_ERR_VALUE = -3,   /* the sample holds an infinite value */
    ART_ERR_CLASS = -4,   /* there is no room for this class */
    ART_ERR_FROZEN = -5,  /* this learner does not learn one sample at a time */
    ART_ERR_IO = -6,      /* the file's callback failed, or the file ended early */
    ART_ERR_FOREIGN = -7, /* not a model file */
    ART_ERR_VERSION = -8, /* a model file of a later format */
    ART_ERR_DAMAGED = -9  /* a wrong checksum or an impossible value */
} art_status;

/* Each learner is one bit, so that -DART_LEARNERS=... can name those that a firmware needs. */
typedef enum {
    ART_STREAM = 1,
    ART_FUZZY = 2,
    ART_CLUSTER = 4,
    ART_CBE = 8,
    ART_PROBART = 16,
    ART_FROZEN = 32,   /* boxes made on a host: microARTMAP and Boosted ARTMAP */
    ART_RULE_LIST = 64 /* compacted rules */
} art_learner;

typedef enum { ART_WEBER, ART_LIMIT, ART_DIFFERENCE } art_choice;
typedef enum { ART_MT_MINUS, ART_MT_PLUS } art_match_tracking;
typedef enum { ART_BINS_NESTED, ART_BINS_RANGE, ART_BINS_TRIMMED, ART_BINS_OVERLAP } art_bins;
typedef enum { ART_PLAIN, ART_NEON, ART_AVX2, ART_AVX512, ART_DSP } art_kernel;

/* The element type of a sample. NaN, or INT32_MIN among integers, is a missing value. */
typedef enum { ART_INT32, ART_FLOAT32, ART_FLOAT64 } art_type;

/* Leave at zero what the learner does not use. */
typedef struct {
    /* In units of 1 / ART_ONE. To ART_STREAM, a sample is unfamiliar unless the next class is
     * 2^vigilance times as distant as the nearest. */
    uint32_t vigilance, alpha, beta;
    uint32_t seed;           /* CBE: 0 gives final ties to the commonest class */
    uint16_t n_inputs;       /* values in a sample */
    uint16_t n_nominal;      /* how many of them are codes, not amounts */
    uint16_t max_values;     /* codes listed for each; a box learner hashes later ones */
    uint16_t max_categories; /* box learners */
    uint16_t max_classes;    /* tables for classes; in ART_STREAM, profiles, or 0 */
    uint8_t learner, bits, choice, match_tracking, bins;
    /* Above 0, ART_FUZZY's prediction is distributed and needs max_classes, and ART_STREAM keeps
     * few boxes while it has one class. */
    uint8_t power;
} art_config;

typedef struct art_model art_model;
typedef struct art_scratch art_scratch;

typedef struct {
    uint16_t label;       /* ART_NONE when there is no answer */
    uint16_t category;    /* the class's best category, or ART_NONE */
    uint16_t probability; /* set by art_rank */
} art_vote;

/* ---- Building a model ---- */

/* Bytes that the model and its scratch will ever use, or 0 if config is invalid. */
size_t art_model_bytes(const art_config *config);
size_t art_scratch_bytes(const art_config *config);

/* The largest max_categories for which both blocks fit in `memory` bytes; 0 if none does. */
uint16_t art_capacity(const art_config *config, uint32_t memory);

/* Builds an empty model in `block`, which must be 8-byte aligned (64 is faster on a host). */
art_status art_init(art_model **out, void *block, size_t length, const art_config *config);

/* Builds a scratch for this model in an 8-byte aligned block, with the CPU's fastest kernel. */
art_status art_init_scratch(art_scratch **out, void *block, size_t length, const art_model *model);

/* Before the first sample: marks an input as one of the n_nominal, or fixes its range to the two
 * values at `ends`. */
art_status art_set_nominal(art_model *model, uint16_t input);
art_status art_set_range(art_model *model, uint16_t input, const void *ends, art_type type);

/* Every kernel gives the same answers. ART_ERR_ARG if this CPU or build lacks it. */
art_status art_set_kernel(art_scratch *scratch, art_kernel kernel);
art_kernel art_get_kernel(const art_scratch *scratch);

/* ---- Predicting and learning ---- */

/* Gives the label and category of a sample of n_inputs values, which is not kept. */
art_status art_predict(const art_model *model, art_scratch *scratch, const void *sample,
                       art_type type, size_t length, art_vote *answer);

/* After art_predict: writes up to n <= ART_MAX_RANKS classes, best first, and returns how many.
 * The first probability is the confidence. What the sum lacks belongs to no listed class. */
uint8_t art_rank(const art_model *model, art_scratch *scratch, art_vote *ranking, uint8_t n);

/* Learns one sample. ART_CLUSTER ignores the label. */
art_status art_learn(art_model *model, art_scratch *scratch, const void *sample, art_type type,
                     size_t length, uint16_t label);

/* The same, but faster, when the last call was a successful art_predict of this very sample. */
art_status art_learn_predicted(art_model *model, art_scratch *scratch, const void *sample,
                               art_type type, uint16_t label);

/* Removes all that was learned of one class. */
void art_forget(art_model *model, uint16_t label);

/* ---- Looking inside ---- */

const art_config *art_get_config(const art_model *model);
uint64_t art_samples_seen(const art_model *model);
uint16_t art_category_count(const art_model *model); /* CBE: the classes learned */
uint16_t art_label_limit(const art_model *model);    /* above every label in the model */

/* The latest input whose code CBE had no room for, or ART_NONE. Reading it clears it. */
uint16_t art_take_overflow(art_scratch *scratch);

/* ---- Categorization by Elimination ---- */

/* Stores the value of one input at `value`, which has room for one element of the given type. */
typedef void (*art_fetch)(void *context, uint16_t input, void *value);

/* art_predict, except that each cue is fetched at most once, and only if it is needed. */
art_status art_predict_lazily(const art_model *model, art_scratch *scratch, art_fetch fetch,
                              void *context, art_type type, art_vote *answer);

/* After a prediction: how many cues were read, and which was read at each step. */
uint16_t art_cues_read(const art_scratch *scratch);
uint16_t art_cue_at(const art_model *model, uint16_t step);

/* After a prediction: for each label below art_label_limit, the step at which it was eliminated,
 * or ART_NONE. Nested bins go over the cues again, with steps that count on from n_inputs. */
const uint16_t *art_eliminations(const art_model *model, art_scratch *scratch);

/* ---- The model file (docs/model-file.md) ----
 * One set of calls serves both directions. After the first error they do nothing, and
 * art_file_close returns it. */

#define ART_SECTION_MODEL 1279545165 /* "MODL" */
#define ART_SECTION_END 541347397    /* "END " */

/* Reads or writes exactly n bytes, and returns 0 if it could. */
typedef int (*art_move)(void *context, void *bytes, size_t n);

typedef struct {
    art_move move;
    void *context;
    uint32_t checksum;
    uint32_t left; /* bytes that remain of the current section */
    int8_t status;
    uint8_t reading;
} art_file;

void art_file_open(art_file *file, int reading, art_move move, void *context);

/* Starts a section. When reading, it first skips what is left of the one before. */
void art_file_section(art_file *file, uint32_t *type, uint32_t *length);
void art_file_bytes(art_file *file, void *bytes, size_t n);

/* Writes a whole model section. */
void art_write_model(art_file *file, const art_model *model);

/* Within a model section: read the config, art_init a model from it, then read the rest into that.
 * The model is sound only once art_file_close has returned ART_OK. */
void art_read_config(art_file *file, art_config *config);
void art_read_model(art_file *file, art_model *model);

/* Ends the file with its checksum. When reading, call it on meeting ART_SECTION_END. */
art_status art_file_close(art_file *file);
/* cdef-end */

#ifdef __cplusplus
}
#endif

#endif
