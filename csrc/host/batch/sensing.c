#include "sensing.h"

void art_window_run(art_window *window, const art_front *front, const double *rows, size_t n,
                    size_t due, uint64_t *features) {
    const size_t size = front->size, channels = front->channels;
    size_t pushed = 0;
    for (size_t end = due; end <= n; end += front->hop) {
        if (end < size) {
            while (pushed < end) art_window_push(window, rows + channels * pushed++);
            art_window_features(window, features);
        } else {
            art_window_describe(window, rows + channels * (end - size), features);
        }
        features += art_window_feature_count(front);
    }
    if (n > pushed + size) pushed = n - size;
    while (pushed < n) art_window_push(window, rows + channels * pushed++);
}

void art_window_describe_each(art_window *window, const art_front *front, const double *rows,
                              size_t n, uint64_t *features) {
    for (size_t i = 0; i < n; i++) {
        art_window_describe(window, rows + i * front->size * front->channels,
                            features + i * art_window_feature_count(front));
    }
}

size_t art_gesture_run(art_gesture *gesture, const art_front *front, const double *rows, size_t n) {
    size_t i = 0;
    while (i < n && art_gesture_push(gesture, rows + i * front->channels, ART_FLOAT64) <= 0) i++;
    return i;
}
