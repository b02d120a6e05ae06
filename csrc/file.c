/* The container: signature, sections and checksum. */
#include "file.h"

#define SIGNATURE_NAME UINT32_C(0x54524189) /* 89 "ART" */
#define SIGNATURE_ENDS UINT32_C(0x0A1A0A0D) /* bytes that a text-mode copy would alter */

static void fail(art_file *file, art_status status) {
    if (file->status == ART_OK) file->status = (int8_t)status;
}

bool art_file_check(art_file *file, bool sound) {
    if (!sound) fail(file, ART_ERR_DAMAGED);
    return file->status == ART_OK;
}

/* CRC-32 as in zlib, half a byte a step: a whole table would cost a kilobyte. */
uint32_t art_checksum(uint32_t crc, const uint8_t *bytes, size_t n) {
    static const uint32_t table[16] = {0x00000000, 0x1DB71064, 0x3B6E20C8, 0x26D930AC,
                                       0x76DC4190, 0x6B6B51F4, 0x4DB26158, 0x5005713C,
                                       0xEDB88320, 0xF00F9344, 0xD6D6A3E8, 0xCB61B38C,
                                       0x9B64C2B0, 0x86D3D2D4, 0xA00AE278, 0xBDBDF21C};
    for (size_t i = 0; i < n; i++) {
        crc ^= bytes[i];
        crc = crc >> 4 ^ table[crc & 15];
        crc = crc >> 4 ^ table[crc & 15];
    }
    return crc;
}

void art_file_bytes(art_file *file, void *bytes, size_t n) {
    if (!art_file_check(file, n <= file->left)) return;
    file->left -= (uint32_t)n;
    if (!file->move) return; /* only measuring */
    if (file->move(file->context, bytes, n)) {
        fail(file, ART_ERR_IO);
    } else {
        file->checksum = art_checksum(file->checksum, bytes, n);
    }
}

uint32_t art_file_value(art_file *file, uint32_t value, uint8_t bytes) {
    uint8_t little[4];
    for (uint8_t i = 0; i < 4; i++) little[i] = (uint8_t)(value >> 8 * i);
    art_file_bytes(file, little, bytes);
    if (!file->reading) return value;
    for (value = 0; bytes && file->status == ART_OK;) value = value << 8 | little[--bytes];
    return value;
}

void art_file_u8(art_file *file, uint8_t *field) {
    uint32_t value = art_file_value(file, *field, 1);
    if (file->reading) *field = (uint8_t)value;
}

void art_file_u16(art_file *file, uint16_t *field) {
    uint32_t value = art_file_value(file, *field, 2);
    if (file->reading) *field = (uint16_t)value;
}

void art_file_u32(art_file *file, uint32_t *field) {
    uint32_t value = art_file_value(file, *field, 4);
    if (file->reading) *field = value;
}

void art_file_u64(art_file *file, uint64_t *field) {
    uint32_t low = art_file_value(file, (uint32_t)*field, 4);
    uint64_t high = art_file_value(file, (uint32_t)(*field >> 32), 4);
    if (file->reading) *field = high << 32 | low;
}

void art_file_number(art_file *file, art_number *field) {
    uint64_t bits = art_double_bits(*field);
    art_file_u64(file, &bits);
    art_number value = art_number_of_double(bits);
    if (file->reading && art_file_check(file, art_finite(value))) *field = value;
}

void art_file_open(art_file *file, int reading, art_move move, void *context) {
    *file = (art_file){move, context, UINT32_MAX, 12, ART_OK, reading != 0};
    if (art_file_value(file, SIGNATURE_NAME, 4) != SIGNATURE_NAME ||
        art_file_value(file, SIGNATURE_ENDS, 4) != SIGNATURE_ENDS) {
        file->status = ART_ERR_FOREIGN;
    }
    if (art_file_value(file, ART_FILE_VERSION, 4) != ART_FILE_VERSION) fail(file, ART_ERR_VERSION);
}

void art_file_section(art_file *file, uint32_t *type, uint32_t *length) {
    uint8_t skipped[32];
    while (file->left && art_file_check(file, file->reading)) {
        art_file_bytes(file, skipped, (size_t)ART_MIN(file->left, sizeof skipped));
    }
    file->left = 8;
    art_file_u32(file, type);
    art_file_u32(file, length);
    file->left = *length;
    if (file->reading && file->status != ART_OK) *type = ART_SECTION_END;
}

art_status art_file_close(art_file *file) {
    uint32_t type = ART_SECTION_END, length = 4;
    if (!file->reading) art_file_section(file, &type, &length);
    uint32_t expected = ~file->checksum;
    art_file_check(file, art_file_value(file, expected, 4) == expected);
    art_file_check(file, !file->left);
    return (art_status)file->status;
}
