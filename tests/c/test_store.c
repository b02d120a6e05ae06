/* Saving under power cuts. Run with sanitizers. */
#include <stdio.h>
#include <stdlib.h>

#include "core/fixed.h"
#include "flash.h"

#define INPUTS 4
#define MEMORY_BYTES 2048
#define SLOT_BYTES 512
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
static int test_power_cut_at_any_byte_of_a_save_loads_the_old_or_the_new_model(bool eeprom) {
    uint8_t cells[2 * SLOT_BYTES] = {0};
    flash chip = {cells, sizeof cells, -1, 0, eeprom};
    art_storage storage = storage_on(&chip);
    int cuts = 0;
    for (uint32_t save = 0; save < 4; save++) {
        art_status status = ART_ERR_IO;
        for (long power = 0; status != ART_OK; power++, cuts++) {
            art_device before = boot(&storage);
            snapshot old = snapshot_of(&before);
            assert(old.length || !save);
            teach(&before, 12, draw(1000), 5);
            snapshot new = snapshot_of(&before);
            chip.power = power, chip.noise = draw(256);
            status = art_device_save(&before);
            art_device after = boot(&storage);
            assert(holds(&after, &new) || (status != ART_OK && holds(&after, &old)));
            free(before.memory);
            free(after.memory);
        }
    }
    return cuts;
}

static void test_a_model_too_large_or_damaged_leaves_the_one_saved_before(void) {
    uint8_t cells[2 * SLOT_BYTES] = {0};
    flash chip = {cells, sizeof cells, -1, 0, false};
    art_storage storage = storage_on(&chip);
    art_device device = boot(&storage);
    teach(&device, 60, 0, 3);
    snapshot small = snapshot_of(&device);
    assert(art_device_save(&device) == ART_OK);
    teach(&device, 60, 100, 1);
    assert(art_device_save(&device) == ART_OK);
    cells[(device.slot - 1) * SLOT_BYTES + 100] ^= 1;
    assert(art_device_restore(&device) == ART_OK && holds(&device, &small));
    teach(&device, 60, 200, 100);
    assert(art_device_save(&device) == ART_ERR_SPACE);
    assert(art_device_restore(&device) == ART_OK && holds(&device, &small));
    device.origin = 1; /* firmware with another exported model */
    assert(art_device_restore(&device) == ART_ERR_IO && !device.model);
    free(device.memory);
}

int main(void) {
    printf("flash_cuts %d\n",
           test_power_cut_at_any_byte_of_a_save_loads_the_old_or_the_new_model(false));
    printf("eeprom_cuts %d\n",
           test_power_cut_at_any_byte_of_a_save_loads_the_old_or_the_new_model(true));
    test_a_model_too_large_or_damaged_leaves_the_one_saved_before();
    return 0;
}
