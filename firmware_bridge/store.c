/* Saving to two slots. Each is a header of one unit, then a model file. A save goes to the slot
 * that does not hold the latest model, and its header is written last. */
#include "device.h"
#include "file.h"
#include "link.h"

typedef struct {
    art_read_at read;
    const art_storage *storage;
    uint32_t at, end;
    uint8_t unit[ART_STORE_UNIT];
    bool full;
} cursor;

static cursor after_header(const art_storage *storage, uint8_t slot) {
    uint32_t end = slot * storage->slot_bytes;
    return (cursor){storage->read, storage, end - storage->slot_bytes + ART_STORE_UNIT,
                    end,           {0},     false};
}

/* The header: a generation that counts saves from 1, and a checksum of that and the origin. */
static uint32_t header_check(const art_device *device, const uint8_t *header) {
    return art_checksum(~device->origin, header, 4);
}

/* 0 for a slot with no sound header. */
static uint32_t generation_of(const art_device *device, uint8_t slot) {
    const art_storage *storage = device->storage;
    uint8_t header[8];
    if (storage->read(storage->context, (slot - 1u) * storage->slot_bytes, header, sizeof header))
        return 0;
    uint32_t generation = art_get_number(header, 4);
    bool sound = art_get_number(header + 4, 4) == header_check(device, header);
    return sound && generation != UINT32_MAX ? generation : 0;
}

static int read_on(void *context, void *bytes, size_t n) {
    cursor *from = context;
    if (n > from->end - from->at) return 1;
    from->at += (uint32_t)n;
    return from->read(from->storage ? from->storage->context : NULL, from->at - (uint32_t)n, bytes,
                      n);
}

static uint8_t newer_slot(const art_device *device) {
    return generation_of(device, 2) > generation_of(device, 1) ? 2 : 1;
}

static uint8_t other_slot(uint8_t slot) { return slot == 1 ? 2 : 1; }

art_status art_device_restore(art_device *device) {
    art_status status = ART_ERR_IO;
    uint8_t slot = device->storage ? newer_slot(device) : 0;
    device->slot = 0;
    for (uint8_t tries = slot ? 2 : 0; tries && status != ART_OK;
         tries--, slot = other_slot(slot)) {
        cursor from = after_header(device->storage, slot);
        if (generation_of(device, slot)) status = art_device_load(device, read_on, &from);
        if (status == ART_OK) device->slot = slot;
    }
    if (status != ART_OK) {
        cursor from = {device->built_in, NULL, 0, device->built_in ? UINT32_MAX : 0, {0}, false};
        status = art_device_load(device, read_on, &from);
    }
    device->unsaved = false;
    return status == ART_ERR_FOREIGN ? ART_ERR_IO : status;
}

/* Reads the unit back, since worn flash fails without a word. */
static int write_unit(const art_storage *storage, uint32_t at, const uint8_t *unit) {
    uint8_t written[ART_STORE_UNIT];
    int failed = storage->write(storage->context, at, unit, ART_STORE_UNIT) ||
                 storage->read(storage->context, at, written, ART_STORE_UNIT);
    for (size_t i = 0; i < ART_STORE_UNIT && !failed; i++) failed = written[i] != unit[i];
    return failed;
}

static int write_on(void *context, void *bytes, size_t n) {
    cursor *to = context;
    const art_storage *storage = to->storage;
    for (size_t i = 0; i < n; i++) {
        to->full = to->at == to->end;
        if (to->full) return 1;
        to->unit[to->at++ % ART_STORE_UNIT] = ((const uint8_t *)bytes)[i];
        if (to->at % ART_STORE_UNIT) continue;
        uint32_t start = to->at - ART_STORE_UNIT;
        if (start % storage->page_bytes == 0 && storage->erase(storage->context, start)) return 1;
        if (write_unit(storage, start, to->unit)) return 1;
    }
    return 0;
}

art_status art_device_save(art_device *device) {
    const art_storage *storage = device->storage;
    if (!storage || !device->model) return ART_ERR_ARG;
    uint8_t newer = newer_slot(device), slot = other_slot(device->slot ? device->slot : newer);
    uint32_t generation = generation_of(device, newer) + 1;
    cursor to = after_header(storage, slot);
    uint32_t header_at = to.at - ART_STORE_UNIT;
    if (storage->erase(storage->context, header_at)) return ART_ERR_IO;
    art_status status = art_device_write(device, write_on, &to);
    for (uint8_t blank = 0xFF; status == ART_OK && to.at % ART_STORE_UNIT;) {
        if (write_on(&to, &blank, 1)) status = ART_ERR_IO;
    }
    if (status != ART_OK) return to.full ? ART_ERR_SPACE : status;
    art_put_number(to.unit, generation, 4);
    art_put_number(to.unit + 4, header_check(device, to.unit), 4);
    if (write_unit(storage, header_at, to.unit)) return ART_ERR_IO;
    device->slot = slot;
    device->unsaved = false;
    return ART_OK;
}
