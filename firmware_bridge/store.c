/* Saving to two slots. Each is a header of one unit, then a model file. A save goes to the slot
 * that does not hold the latest model, and its header is written last. */
#include "core/file.h"
#include "device.h"

/* As this CPU lays it out. */
typedef struct {
    uint32_t generation; /* counts saves from 1 */
    uint32_t check;      /* of the generation and the device's origin */
} header;

typedef struct {
    const art_storage *storage;
    size_t at, end;
    uint8_t unit[ART_STORE_UNIT];
} cursor;

static size_t start_of(const art_storage *storage, uint8_t slot) {
    return slot == 2 ? storage->slot_bytes : 0;
}

static void open_slot(cursor *file, const art_storage *storage, uint8_t slot) {
    file->storage = storage;
    file->at = start_of(storage, slot) + ART_STORE_UNIT;
    file->end = start_of(storage, slot) + storage->slot_bytes;
}

static uint32_t check_of(const art_device *device, const header *head) {
    return art_checksum(device->origin, (const uint8_t *)&head->generation, 4) + 1;
}

/* 0 for a slot with no sound header, such as one of all zeros or all ones. */
static uint32_t generation_of(const art_device *device, uint8_t slot) {
    const art_storage *storage = device->storage;
    header head;
    if (storage->read(storage->context, start_of(storage, slot), &head, sizeof head)) return 0;
    return head.check == check_of(device, &head) ? head.generation : 0;
}

static uint8_t newer_slot(const art_device *device) {
    return generation_of(device, 2) > generation_of(device, 1) ? 2 : 1;
}

static uint8_t other_slot(uint8_t slot) { return slot ^ 3; }

static int read_on(void *context, void *bytes, size_t n) {
    cursor *from = context;
    if (n > from->end - from->at) return 1;
    from->at += n;
    return from->storage->read(from->storage->context, from->at - n, bytes, n);
}

art_status art_device_restore(art_device *device) {
    cursor from;
    art_status status = ART_ERR_IO;
    device->slot = device->storage ? newer_slot(device) : 0;
    for (uint8_t tries = device->slot ? 2 : 0; tries; tries--) {
        open_slot(&from, device->storage, device->slot);
        if (generation_of(device, device->slot)) status = art_device_load(device, read_on, &from);
        if (status == ART_OK) break;
        device->slot = other_slot(device->slot);
    }
    if (status != ART_OK) {
        const art_storage firmware = {.read = device->built_in};
        from.storage = &firmware, from.at = 0, from.end = device->built_in ? SIZE_MAX : 0;
        device->slot = 0;
        status = art_device_load(device, read_on, &from);
    }
    device->unsaved = false;
    return status == ART_ERR_FOREIGN ? ART_ERR_IO : status;
}

/* Reads the unit back, since worn flash fails without a word. */
static int write_unit(const cursor *to, size_t at) {
    const art_storage *storage = to->storage;
    uint8_t written[ART_STORE_UNIT];
    int failed = storage->write(storage->context, at, to->unit, ART_STORE_UNIT) ||
                 storage->read(storage->context, at, written, ART_STORE_UNIT);
    for (size_t i = 0; i < ART_STORE_UNIT && !failed; i++) failed = written[i] != to->unit[i];
    return failed;
}

static int write_on(void *context, void *bytes, size_t n) {
    cursor *to = context;
    const art_storage *storage = to->storage;
    for (const uint8_t *byte = bytes; n; n--) {
        if (to->at == to->end) return 1;
        to->unit[to->at++ % ART_STORE_UNIT] = *byte++;
        if (to->at % ART_STORE_UNIT) continue;
        size_t start = to->at - ART_STORE_UNIT;
        if (start % storage->page_bytes == 0 && storage->erase(storage->context, start)) return 1;
        if (write_unit(to, start)) return 1;
    }
    return 0;
}

art_status art_device_save(art_device *device) {
    const art_storage *storage = device->storage;
    if (!storage || !device->model) return ART_ERR_ARG;
    uint8_t newer = newer_slot(device), slot = other_slot(device->slot ? device->slot : newer);
    header head = {generation_of(device, newer) + 1, 0};
    head.check = check_of(device, &head);
    cursor to;
    open_slot(&to, storage, slot);
    if (storage->erase(storage->context, start_of(storage, slot))) return ART_ERR_IO;
    if (art_device_write(device, write_on, &to))
        return to.at == to.end ? ART_ERR_SPACE : ART_ERR_IO;
    while (to.at % ART_STORE_UNIT) {
        if (write_on(&to, &slot, 1)) return ART_ERR_IO; /* padding */
    }
    art_copy(to.unit, &head, sizeof head);
    if (write_unit(&to, start_of(storage, slot))) return ART_ERR_IO;
    device->slot = slot;
    device->unsaved = false;
    return ART_OK;
}
