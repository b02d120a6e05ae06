/* A power cut at any byte of a save must leave the old model or the new one. */
#include <stdio.h>
#include <stdlib.h>

#include "core/fixed.h"
#include "flash.h"

#define INPUTS 4
#define MEMORY_BYTES 2048
#define FILE_ROOM 2048

static uint32_t draws;
static uint32_t draw(uint32_t below) { return art_hash(++draws) % below; }

typedef struct {
    uint8_t bytes[FILE_ROOM];
    size_t length;
} snapshot;

static int append(void *context, void *bytes, size_t n) {
    snapshot *copy = context;
    assert(copy->length + n <= FILE_ROOM);
    memcpy(copy->bytes + copy->length, bytes, n);
    copy->length += n;
    return 0;
}

static snapshot snapshot_of(const art_device *device) {
    snapshot copy = {{0}, 0};
    if (device->model) assert(art_device_write(device, append, &copy) == ART_OK);
    return copy;
}

static bool holds(const art_device *device, const snapshot *model) {
    snapshot own = snapshot_of(device);
    return !memcmp(&own, model, sizeof own);
}

/* A board that has just been switched on. The caller frees its memory. */
static art_device boot(const art_storage *storage) {
    art_device device = {.memory = malloc(MEMORY_BYTES),
                         .memory_bytes = MEMORY_BYTES,
                         .storage = storage,
                         .front_ends = art_all_front_ends};
    art_device_restore(&device);
    return device;
}

static void teach(art_device *device, uint16_t capacity, uint32_t seed, int rows) {
    art_config config = {
        .learner = ART_STREAM, .bits = 8, .n_inputs = INPUTS, .max_categories = capacity};
    if (!device->model) assert(art_device_create(device, &config, NULL) == ART_OK);
    while (rows--) {
        int32_t sample[INPUTS];
        for (int i = 0; i < INPUTS; i++) sample[i] = (int32_t)(art_hash(++seed) % 1000);
        assert(art_device_learn(device, sample, ART_INT32, (uint16_t)(rows % 3)) == ART_OK);
    }
}

/* Each cut follows the one before on the same flash, so a slot is also found half written. */
static int cut_saves_at_every_byte(flash *chip, const art_storage *storage) {
    int cuts = 0;
    for (uint32_t save = 0; save < 4; save++) {
        art_status status = ART_ERR_IO;
        for (long power = 0; status != ART_OK; power++, cuts++) {
            art_device before = boot(storage);
            snapshot old = snapshot_of(&before);
            assert(old.length || !save);
            teach(&before, 12, draw(1000), 5);
            snapshot new = snapshot_of(&before);
            chip->power = power, chip->noise = draw(256);
            status = art_device_save(&before);
            art_device after = boot(storage);
            assert(holds(&after, &new) || (status != ART_OK && holds(&after, &old)));
            free(before.memory);
            free(after.memory);
        }
    }
    chip->power = -1;
    return cuts;
}
