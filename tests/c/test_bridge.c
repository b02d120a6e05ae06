/* Saving under power cuts, and the bridge under random requests. Run with sanitizers. */
#include <stdio.h>
#include <stdlib.h>

#include "bridge.h"
#include "fixed.h"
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

/* Makes up requests as the bridge reads them: mostly well framed, and often nearly right. */
typedef struct {
    uint8_t frame[ART_FRAME_BYTES], length, at, sequence;
    snapshot upload;
    size_t sent;
    long requests, replies;
} host;

static void make_request(host *self) {
    uint8_t *body = self->frame + ART_FRAME_BODY, n = (uint8_t)draw(ART_LINK_PAYLOAD + 1);
    uint8_t command =
        (uint8_t)(draw(13) | (draw(4) ? ART_LINK_FIRST : 0) | (draw(4) ? 0 : ART_LINK_MORE));
    for (uint8_t i = 0; i < n; i++) body[2 + i] = (uint8_t)draw(draw(2) ? 5 : 256);
    if (draw(2)) n = (uint8_t)(draw(3) ? 4 + (INPUTS << draw(4)) : 2 << draw(2));
    if (self->sent ? draw(50) : !draw(200)) {
        n = (uint8_t)ART_MIN(self->upload.length - self->sent, ART_LINK_PAYLOAD);
        memcpy(body + 2, self->upload.bytes + self->sent, n);
        if (!draw(20)) body[2 + draw(n)] = (uint8_t)draw(256);
        command = ART_DO_WRITE_MODEL | (self->sent ? 0 : ART_LINK_FIRST);
        self->sent = (self->sent + n) % self->upload.length;
        if (self->sent) command |= ART_LINK_MORE;
    }
    body[0] = self->sequence = (uint8_t)(self->sequence + (draw(20) > 0));
    body[1] = command;
    self->length = art_frame_seal(self->frame, (uint8_t)(2 + n));
    if (!draw(20)) self->frame[draw(self->length)] = (uint8_t)draw(256);
    self->at = 0;
    self->requests--;
}

static int read_request(void *context, uint16_t milliseconds) {
    host *self = context;
    (void)milliseconds;
    if (self->at == self->length && (self->requests <= 0 || !draw(100))) return -1;
    if (self->at == self->length) make_request(self);
    return self->frame[self->at++];
}

static void count_reply(void *context, uint8_t byte) { ((host *)context)->replies += !byte; }

static long test_random_requests_never_break_the_board(long requests) {
    uint8_t cells[2 * SLOT_BYTES] = {0};
    flash chip = {cells, sizeof cells, -1, 0, false};
    art_storage storage = storage_on(&chip);
    art_device device = boot(&storage);
    teach(&device, 12, 0, 30);
    assert(art_device_save(&device) == ART_OK);
    host other = {.upload = snapshot_of(&device), .requests = requests};
    art_bridge bridge = {
        .device = &device, .read = read_request, .write = count_reply, .context = &other};
    while (other.requests > 0) {
        art_bridge_poll(&bridge);
        assert(device.model && art_device_used(&device) <= MEMORY_BYTES);
        art_device_label(&device, (uint16_t)draw(4));
    }
    free(device.memory);
    return other.replies / 2;
}

int main(void) {
    printf("flash_cuts %d\n",
           test_power_cut_at_any_byte_of_a_save_loads_the_old_or_the_new_model(false));
    printf("eeprom_cuts %d\n",
           test_power_cut_at_any_byte_of_a_save_loads_the_old_or_the_new_model(true));
    test_a_model_too_large_or_damaged_leaves_the_one_saved_before();
    printf("replies %ld\n", test_random_requests_never_break_the_board(100000));
    return 0;
}
