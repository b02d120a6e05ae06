/* One platform's storage hooks, on stand-ins for its SDK. Run with sanitizers. */
#include "board_storage.c"
#include "power_cuts.h"

#define OTHERS 0x5A /* what the program and anyone else have written */

/* Saves a model of several pages, and gives it back. */
static snapshot save_another(const art_storage *storage, uint32_t seed) {
    art_device device = boot(storage);
    teach(&device, 40, seed, 200);
    assert(art_device_save(&device) == ART_OK);
    snapshot saved = snapshot_of(&device);
    free(device.memory);
    return saved;
}

static void assert_restores(const art_storage *storage, const snapshot *model) {
    art_device device = boot(storage);
    assert(holds(&device, model));
    free(device.memory);
}

static void test_two_models_keep_to_their_own_parts(void) {
    const bool has_room = art_board_storage(0, 1) && SECTOR_BYTES <= ART_FLASH_BYTES / 4;
    const art_storage *first = art_board_storage(0, 2), *second = art_board_storage(1, 2);
    assert(!art_board_storage(2, 2) && !art_board_storage(0, 0) && !art_board_storage(0, 9));
    if (!has_room) {
        assert(!first && !second);
        return;
    }
    for (uint32_t save = 0; save < 3; save++) {
        snapshot one = save_another(first, save), other = save_another(second, save + 1000);
        assert_restores(first, &one);
        assert_restores(second, &other);
    }
}

static void test_a_file_system_is_never_overwritten(void) {
    art_device device = boot(art_board_storage(0, 1));
    cells[PROGRAM_BYTES + SECTOR_BYTES + 8] = 'l';
    assert(art_device_save(&device) == ART_ERR_IO && !art_board_storage(0, 1));
    free(device.memory);
}

static void wipe(void) {
    memset(cells, OTHERS, CHIP_BYTES);
    memset(cells + PROGRAM_BYTES, BORROWED ? 0xFF : 0, CHIP_BYTES - PROGRAM_BYTES - KEPT_BYTES);
}

static void assert_the_rest_is_untouched(void) {
    for (size_t at = 0; at < CHIP_BYTES; at++) {
        assert(cells[at] == OTHERS || (at + 1 > PROGRAM_BYTES && at < CHIP_BYTES - KEPT_BYTES));
    }
}

int main(void) {
    wipe();
    test_two_models_keep_to_their_own_parts();
    assert_the_rest_is_untouched();
    wipe();
    if (!art_board_storage(0, 1)) return puts("no room") < 0;
    printf("%d\n", cut_saves_at_every_byte(&board, art_board_storage(0, 1)));
    assert_the_rest_is_untouched();
    if (BORROWED) test_a_file_system_is_never_overwritten();
    return 0;
}
