#include "sensing.h"

void art_window_run(art_window *window, const art_front *front, const double *rows, size_t n,
                    uint64_t *features) {
    for (size_t i = 0; i < n; i++) {
        if (art_window_push(window, rows + i * front->channels) <= 0) continue;
        art_window_features(window, features);
        features += art_window_feature_count(front);
    }
}

size_t art_gesture_run(art_gesture *gesture, const art_front *front, const double *rows, size_t n) {
    size_t i = 0;
    while (i < n && art_gesture_push(gesture, rows + i * front->channels, ART_FLOAT64) <= 0) i++;
    return i;
}
