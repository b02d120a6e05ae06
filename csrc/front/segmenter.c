/* At most two characters are open, so that a stroke can still go back to the first, like a late
 * dot, or join the two, like the bar of an H. */
#include "../segmenter.h"

#include "ink_frame.h"

/* In sixteenths of the size of the ink. */
#define NEAR 2       /* a narrower gap lies within a character */
#define NEAR_A_DOT 6 /* dots and accents land less exactly */
#define WIDE_GAP 18  /* a wider gap will not be bridged */
#define HEADROOM 24  /* a stroke may lie this far above or below the rest of its character */
#define DOT 3

/* Not the group's width, or two characters that ran together would draw in the rest of the line. */
static int32_t group_size(const art_stroke_group *group) {
    return ART_MAX(group->widest, group->bottom - group->top);
}

static bool exceeds(int32_t length, int32_t sixteenths, int32_t size) {
    return length > size / 16 * sixteenths + size % 16 * sixteenths / 16;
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

static void finish_all(art_segmenter *segmenter) {
    const art_stroke_group *groups = segmenter->groups;
    segmenter->finished = groups[2].slots ? 3 : groups[1].slots ? 2 : groups[0].slots ? 1 : 0;
}

/* Whether the stroke reaches from one to the other. A bar may fall a little short at each end. */
static bool bridges(const art_stroke_group *stroke, const art_stroke_group *a,
                    const art_stroke_group *b) {
    int32_t short_by = ART_MAX(gap_across(stroke, a), 0) + ART_MAX(gap_across(stroke, b), 0);
    return !exceeds(short_by, 8, ART_MAX(gap_across(a, b), 0));
}

static void end_stroke(art_segmenter *segmenter) {
    art_stroke_group *stroke = &segmenter->stroke, *first = segmenter->groups, *second = first + 1;
    stroke->widest = stroke->right - stroke->left;
    bool to_first = !first->slots || segmenter->pause_only || belongs(stroke, first);
    bool to_second = second->slots && belongs(stroke, second);
    if (to_first && to_second) {
        if (bridges(stroke, first, second)) merge(first, second);
        to_second = second->slots && gap_across(stroke, second) <= gap_across(stroke, first);
    }
    merge(to_second ? second : to_first ? first : second->slots ? second + 1 : second, stroke);

    if (second[1].slots)
        segmenter->finished = apart(second, second + 1, WIDE_GAP) ? 2 : 1;
    else if (second->slots && apart(first, second, WIDE_GAP))
        segmenter->finished = 1;
    segmenter->slot = (uint8_t)((segmenter->slot + 1) % ART_SEGMENTER_SLOTS);
    if ((first->slots | second->slots | second[1].slots) >> segmenter->slot & 1)
        finish_all(segmenter);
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
    art_stroke_group *groups = segmenter->groups;
    uint64_t slots = groups[0].slots;
    groups[0] = groups[1], groups[1] = groups[2], groups[2].slots = 0;
    segmenter->finished--;
    return slots;
}
