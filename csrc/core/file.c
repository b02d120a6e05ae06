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
#ifdef __AVR__ /* where even this table would take up RAM */
    for (size_t i = 0; i < n; i++) {
        crc ^= bytes[i];
        for (uint8_t bit = 0; bit < 8; bit++) crc = crc & 1 ? crc >> 1 ^ 0xEDB88320 : crc >> 1;
    }
#else
    static const uint32_t table[16] = {0x00000000, 0x1DB71064, 0x3B6E20C8, 0x26D930AC,
                                       0x76DC4190, 0x6B6B51F4, 0x4DB26158, 0x5005713C,
                                       0xEDB88320, 0xF00F9344, 0xD6D6A3E8, 0xCB61B38C,
                                       0x9B64C2B0, 0x86D3D2D4, 0xA00AE278, 0xBDBDF21C};
    for (size_t i = 0; i < n; i++) {
        crc ^= bytes[i];
        crc = crc >> 4 ^ table[crc & 15];
        crc = crc >> 4 ^ table[crc & 15];
    }
#endif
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

/* An integer of n bytes, stored low byte first. It reads as 0 after an error. */
static void transfer_integer(art_file *file, void *field, uint8_t n) {
    const uint16_t probe = 1;
    const uint8_t flip = *(const uint8_t *)&probe ? 0 : (uint8_t)(n - 1); /* for a big-endian CPU */
    uint8_t little[8], *bytes = field;
    for (uint8_t i = 0; i < n; i++) little[i] = bytes[i ^ flip];
    art_file_bytes(file, little, n);
    for (uint8_t i = 0; i < n && file->reading; i++) bytes[i ^ flip] = file->status ? 0 : little[i];
}

void art_file_u8(art_file *file, uint8_t *field) { transfer_integer(file, field, 1); }
void art_file_u16(art_file *file, uint16_t *field) { transfer_integer(file, field, 2); }
void art_file_u32(art_file *file, uint32_t *field) { transfer_integer(file, field, 4); }
void art_file_u64(art_file *file, uint64_t *field) { transfer_integer(file, field, 8); }

uint16_t art_file_cell(art_file *file, uint16_t cell, bool wide) {
    uint8_t little[2] = {(uint8_t)cell, (uint8_t)(wide ? cell >> 8 : 0)};
    art_file_bytes(file, little, wide ? 2 : 1);
    return file->status ? 0 : (uint16_t)(little[0] | (unsigned)little[1] << 8);
}

/* Writes the word, or reads one. Returns whether the file has this one. */
static bool has_word(art_file *file, uint32_t word) {
    uint32_t found = word;
    art_file_u32(file, &found);
    return found == word;
}

void art_file_number(art_file *file, art_number *field) {
    uint64_t bits = art_double_bits(*field);
    art_file_u64(file, &bits);
    art_number value = (art_number)art_double_bits((art_number)bits);
    if (file->reading && art_file_check(file, art_finite(value))) *field = value;
}

void art_file_open(art_file *file, int reading, art_move move, void *context) {
    *file = (art_file){move, context, UINT32_MAX, 12, ART_OK, reading != 0};
    if (!has_word(file, SIGNATURE_NAME) || !has_word(file, SIGNATURE_ENDS)) {
        file->status = ART_ERR_FOREIGN;
    }
    if (!has_word(file, ART_FILE_VERSION)) fail(file, ART_ERR_VERSION);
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
    art_file_check(file, has_word(file, ~file->checksum));
    art_file_check(file, !file->left);
    return (art_status)file->status;
}
