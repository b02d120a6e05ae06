/* libFuzzer target: the bytes are a script of all that can happen to a board. A step is an action,
 * a length in two bytes, and that many bytes. Every reply must be a sound frame, and whatever model
 * the board ends with must come back from a save as it was. */
#include <stdlib.h>

#include "bridge.h"
#include "core/file.h"
#include "flash.h"

#define MEMORY_BYTES 8192
#define SLOT_BYTES 2048
#define MAX_STEP 4096

typedef enum {
    NOISE,   /* bytes on the wire as they are */
    FRAME,   /* a body, which gets a valid checksum */
    MESSAGE, /* a command and its message, split as a host does. A model gets a valid checksum. */
    SILENCE,
    WEAR,      /* an address and bits to flip there */
    POWER_CUT, /* after how many more bytes of storage */
    RESET,
    ACTIONS
} action;

typedef struct {
    const uint8_t *script;
    size_t left, sent, queued, received;
    uint8_t wire[2 * MAX_STEP], reply[ART_FRAME_BYTES], sequence;
    flash chip;
    bool resetting;
} world;

static void queue_frame(world *self, const uint8_t *head, const uint8_t *payload, size_t n) {
    uint8_t *frame = self->wire + self->queued;
    memcpy(frame + ART_FRAME_BODY, head, 2);
    memcpy(frame + ART_FRAME_BODY + 2, payload, n);
    self->queued += art_frame_seal(frame, (uint8_t)(2 + n));
}

static void queue_message(world *self, uint8_t command, uint8_t *bytes, size_t n) {
    if (command == ART_DO_WRITE_MODEL && n >= 4)
        art_put_number(bytes + n - 4, ~art_checksum(UINT32_MAX, bytes, n - 4), 4);
    for (size_t at = 0; !at || at < n; at += ART_LINK_PAYLOAD) {
        int flags = (at ? 0 : ART_LINK_FIRST) | (at + ART_LINK_PAYLOAD < n ? ART_LINK_MORE : 0);
        const uint8_t head[] = {++self->sequence, (uint8_t)(command | flags)};
        queue_frame(self, head, bytes + at, ART_MIN(n - at, ART_LINK_PAYLOAD));
    }
}

static void take_step(world *self) {
    static uint8_t bytes[MAX_STEP];
    const action what = self->script[0] % ACTIONS;
    size_t n = art_get_number(self->script + 1, 2) % MAX_STEP;
    n = ART_MIN(n, self->left - 3);
    memset(bytes, 0, 4);
    memcpy(bytes, self->script + 3, n);
    self->script += 3 + n, self->left -= 3 + n;
    self->sent = self->queued = 0;
    if (what == NOISE) memcpy(self->wire, bytes, self->queued = n);
    if (what == FRAME && n >= 2)
        queue_frame(self, bytes, bytes + 2, ART_MIN(n - 2, ART_LINK_PAYLOAD + 1));
    if (what == MESSAGE && n) queue_message(self, bytes[0], bytes + 1, n - 1);
    if (what == WEAR) self->chip.bytes[art_get_number(bytes, 2) % self->chip.size] ^= bytes[2];
    if (what == POWER_CUT) self->chip.power = art_get_number(bytes, 2), self->chip.noise = bytes[2];
    self->resetting = what == RESET;
}

static bool has_steps(const world *self) { return self->left >= 3; }

static int read_byte(void *context, uint16_t milliseconds) {
    world *self = context;
    (void)milliseconds;
    if (self->sent == self->queued && has_steps(self) && !self->resetting) take_step(self);
    return self->sent < self->queued ? self->wire[self->sent++] : -1;
}

static void check_reply(void *context, uint8_t byte) {
    world *self = context;
    if (byte) {
        self->reply[self->received++] = byte;
    } else if (self->received) {
        assert(art_frame_open(self->reply, self->received) >= 3 && self->reply[1] & ART_LINK_REPLY);
        self->received = 0;
    }
}

static int digest(void *context, void *bytes, size_t n) {
    for (size_t i = 0; i < n; i++)
        *(uint32_t *)context = *(uint32_t *)context * 31 + ((uint8_t *)bytes)[i];
    return 0;
}

static uint32_t digest_of(const art_device *device) {
    uint32_t sum = 0;
    assert(art_device_write(device, digest, &sum) == ART_OK);
    return sum;
}

static void check_saving(art_device *device) {
    const uint32_t before = digest_of(device);
    const art_status status = art_device_save(device);
    if (status == ART_ERR_SPACE) return;
    assert(status == ART_OK && art_device_restore(device) == ART_OK && digest_of(device) == before);
}

/* The first byte chooses the kind of storage and the type of rows. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static uint64_t memory[MEMORY_BYTES / 8];
    static uint8_t cells[2 * SLOT_BYTES];
    if (!size) return 0;
    memset(cells, 0, sizeof cells);
    world self = {.script = data + 1, .left = size - 1, .resetting = true};
    self.chip = (flash){cells, sizeof cells, .eeprom = data[0] & 1};
    const art_storage storage = storage_on(&self.chip);
    art_device device;
    art_bridge bridge;
    while (self.resetting || has_steps(&self) || self.sent < self.queued) {
        if (self.resetting) {
            self.resetting = false, self.chip.power = -1;
            device = (art_device){memset(memory, 0xA5, sizeof memory), sizeof memory, &storage,
                                  art_all_front_ends, .row_type = data[0] / 2 % 3};
            bridge = (art_bridge){&device, read_byte, check_reply, .context = &self};
            art_device_restore(&device);
        }
        art_bridge_poll(&bridge);
        assert(art_device_used(&device) <= sizeof memory);
        const char *label = art_device_label(&device, self.sequence % 4);
        assert(!label || strlen(label) < device.notes_bytes);
    }
    self.chip.power = -1;
    if (device.model) check_saving(&device);
    return 0;
}
