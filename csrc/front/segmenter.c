/* Several groups of strokes stay open, so that a stroke can still go back to one, like a late dot,
 * or join two, like the bar of an H, and so that the parts of a kanji can grow together. */
#include "../segmenter.h"

#include "ink_frame.h"

/* In sixteenths of the size of the ink. */
#define NEAR 2       /* a narrower gap lies within a character */
#define NEAR_A_DOT 6 /* dots and accents land less exactly */
#define WIDE_GAP 40  /* a wider gap will not be bridged */
#define SQUARE 20    /* of its height: the widest that a character of several parts is */
#define HEADROOM 24  /* a stroke may lie this far above or below the rest of its character */
#define DOT 3

/* Strokes in two parts together. Few pairs of narrow letters have as many. */
#define COMPOUND 4
#define INTRICATE 6 /* from here the parts may lie as loosely as a dot */

/* Not the group's width, or two characters that ran together would draw in the rest of the line. */
static int32_t group_size(const art_stroke_group *group) {
    return ART_MAX(group->widest, group->bottom - group->top);
}

static bool exceeds(int32_t length, int32_t sixteenths, int32_t size) {
    return length > (int64_t)size * sixteenths / 16;
}

/* Negative when they overlap. */
static int32_t gap_across(const art_stroke_group *a, const art_stroke_group *b) {
    return ART_MAX(a->left - b->right, b->left - a->right);
}

static int32_t gap_down(const art_stroke_group *a, const art_stroke_group *b) {
    return ART_MAX(a->top - b->bottom, b->top - a->bottom);
}

static bool apart(const art_stroke_group *a, const art_stroke_group *b, int32_t sixteenths) {
    int32_t size = ART_MAX(group_size(a), group_size(b)), down = gap_down(a, b);
    /* Two dots have no size to judge by, so one above the other is taken for a colon. */
    if (!exceeds(size, DOT, down)) return exceeds(gap_across(a, b), sixteenths, down);
    return exceeds(gap_across(a, b), sixteenths, size) || exceeds(down, HEADROOM, size);
}

static bool is_dot_on(const art_stroke_group *dot, const art_stroke_group *body) {
    bool is_high = dot->bottom - body->top < body->bottom - dot->bottom;
    return is_high && !exceeds(group_size(dot), DOT, group_size(body));
}

static bool belongs(const art_stroke_group *stroke, const art_stroke_group *group) {
    bool dotted = is_dot_on(stroke, group) || is_dot_on(group, stroke);
    return !apart(stroke, group, dotted ? NEAR_A_DOT : NEAR);
}

static void merge(art_stroke_group *into, art_stroke_group *from) {
    if (!into->slots) *into = *from;
    into->slots |= from->slots;
    into->left = ART_MIN(into->left, from->left), into->right = ART_MAX(into->right, from->right);
    into->top = ART_MIN(into->top, from->top), into->bottom = ART_MAX(into->bottom, from->bottom);
    into->widest = ART_MAX(into->widest, from->widest);
    from->slots = 0;
}

static uint8_t open_groups(const art_segmenter *segmenter) {
    uint8_t count = 0;
    while (count < ART_SEGMENTER_GROUPS && segmenter->groups[count].slots) count++;
    return count;
}

static void finish_all(art_segmenter *segmenter) { segmenter->finished = open_groups(segmenter); }

static void remove_group(art_segmenter *segmenter, int place) {
    art_stroke_group *groups = segmenter->groups;
    for (; place + 1 < ART_SEGMENTER_GROUPS; place++) groups[place] = groups[place + 1];
    groups[place].slots = 0;
}

/* Whether the stroke reaches from one to the other. A bar may fall a little short at each end. */
static bool bridges(const art_stroke_group *stroke, const art_stroke_group *a,
                    const art_stroke_group *b) {
    int32_t short_by = ART_MAX(gap_across(stroke, a), 0) + ART_MAX(gap_across(stroke, b), 0);
    return !exceeds(short_by, 8, ART_MAX(gap_across(a, b), 0));
}

/* Whether two groups have turned out to be one character: close, of many strokes, and square. */
static bool are_parts(const art_stroke_group *a, const art_stroke_group *b) {
    const int32_t width = ART_MAX(a->right, b->right) - ART_MIN(a->left, b->left);
    const int32_t height = ART_MAX(a->bottom, b->bottom) - ART_MIN(a->top, b->top);
    int strokes = 0;
    for (uint64_t slots = a->slots | b->slots; slots; slots &= slots - 1) strokes++;
    return strokes >= COMPOUND && !exceeds(width, SQUARE, height) &&
           !apart(a, b, strokes >= INTRICATE ? NEAR_A_DOT : NEAR);
}

/* Merges two groups into the place of the earlier, and returns that. */
static int join(art_segmenter *segmenter, int one, int other) {
    merge(&segmenter->groups[ART_MIN(one, other)], &segmenter->groups[ART_MAX(one, other)]);
    remove_group(segmenter, ART_MAX(one, other));
    return ART_MIN(one, other);
}

/* Gives the stroke to one of the last two groups, or to a new one. Returns which. */
static int place_stroke(art_segmenter *segmenter) {
    art_stroke_group *stroke = &segmenter->stroke, *groups = segmenter->groups;
    int home = -1;
    for (int i = ART_MAX(open_groups(segmenter) - 2, 0); i < open_groups(segmenter); i++) {
        if (!segmenter->pause_only && !belongs(stroke, &groups[i])) continue;
        if (home >= 0 && bridges(stroke, &groups[home], &groups[i])) {
            join(segmenter, home, i--);
        } else if (home < 0 ||
                   gap_across(stroke, &groups[i]) <= gap_across(stroke, &groups[home])) {
            home = i;
        }
    }
    if (home < 0) home = ART_MIN(open_groups(segmenter), ART_SEGMENTER_GROUPS - 1);
    merge(&groups[home], stroke);
    return home;
}

static void end_stroke(art_segmenter *segmenter) {
    art_stroke_group *groups = segmenter->groups;
    segmenter->stroke.widest = segmenter->stroke.right - segmenter->stroke.left;
    int home = place_stroke(segmenter);
    for (int i = 0; i < open_groups(segmenter); i++) {
        if (i != home && are_parts(&groups[i], &groups[home]))
            home = join(segmenter, home, i), i = -1;
    }

    const int last = open_groups(segmenter) - 1;
    segmenter->finished = last + 1 == ART_SEGMENTER_GROUPS;
    for (int i = 0; i < last && apart(&groups[i], &groups[last], WIDE_GAP); i++)
        segmenter->finished = (uint8_t)(i + 1);
    segmenter->slot = (uint8_t)((segmenter->slot + 1) % ART_SEGMENTER_SLOTS);
    for (int i = 0; i <= last; i++)
        if (groups[i].slots >> segmenter->slot & 1) finish_all(segmenter);
}

void art_segmenter_feed(art_segmenter *segmenter, art_point at, int down, uint32_t time) {
    art_stroke_group *stroke = &segmenter->stroke;
    uint32_t waited = time - segmenter->lifted;
    if (!stroke->slots && waited >= segmenter->pause && waited <= INT32_MAX) finish_all(segmenter);
    if (down) {
        int32_t x = art_clamp(at.x, -ART_SEGMENTER_REACH, ART_SEGMENTER_REACH);
        int32_t y = art_clamp(at.y, -ART_SEGMENTER_REACH, ART_SEGMENTER_REACH);
        merge(stroke, &(art_stroke_group){(uint64_t)1 << segmenter->slot, x, y, x, y, 0});
    } else if (stroke->slots) {
        end_stroke(segmenter);
        segmenter->lifted = time;
    }
}

void art_segmenter_flush(art_segmenter *segmenter) {
    if (segmenter->stroke.slots) end_stroke(segmenter);
    finish_all(segmenter);
}

uint64_t art_segmenter_take(art_segmenter *segmenter) {
    if (!segmenter->finished) return 0;
    const uint64_t slots = segmenter->groups[0].slots;
    remove_group(segmenter, 0);
    segmenter->finished--;
    return slots;
}
