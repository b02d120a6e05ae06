#include "../front.h"

#include "../core/file.h"

#define SECTION_BYTES 12

void art_file_front(art_file *file, art_front *front) {
    uint32_t type = ART_SECTION_FRONT, length = SECTION_BYTES;
    if (!file->reading) art_file_section(file, &type, &length);
    art_file_u8(file, &front->kind);
    art_file_u8(file, &front->options);
    art_file_u16(file, &front->channels);
    art_file_u16(file, &front->size);
    art_file_u16(file, &front->hop);
    art_file_u32(file, &front->rate);
    art_file_check(file, front->kind <= ART_FRONT_SOUND);
}
