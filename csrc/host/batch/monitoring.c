#include "monitoring.h"

#include "../../core/model.h"

void art_monitor_rows(const art_model *model, art_trace *channels, const uint32_t *streams,
                      const double *rows, size_t n, uint8_t *faults) {
    const size_t width = model->config.n_inputs;
    for (size_t row = 0; row < n; row++) {
        art_trace *own = channels + (streams ? streams[row] * width : 0);
        art_monitor(model, own, rows + row * width, ART_FLOAT64);
        for (size_t input = 0; input < width; input++) *faults++ = own[input].fault;
    }
}
