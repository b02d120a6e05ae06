/* Saving to storage hooks of one's own. Run with sanitizers. */
#include "power_cuts.h"

#define SLOT_BYTES 512

static int test_power_cuts(bool eeprom) {
    uint8_t cells[2 * SLOT_BYTES] = {0};
    flash chip = {cells, sizeof cells, -1, 0, eeprom, NULL};
    art_storage storage = storage_on(&chip);
    return cut_saves_at_every_byte(&chip, &storage);
}

static void test_a_model_too_large_or_damaged_leaves_the_one_saved_before(void) {
    uint8_t cells[2 * SLOT_BYTES] = {0};
    flash chip = {cells, sizeof cells, -1, 0, false, NULL};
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
    printf("flash_cuts %d\n", test_power_cuts(false));
    printf("eeprom_cuts %d\n", test_power_cuts(true));
    test_a_model_too_large_or_damaged_leaves_the_one_saved_before();
    return 0;
}
