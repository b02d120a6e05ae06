/* Fields of the model file. Each call reads or writes, as the file was opened, so one function
 * describes a layout for both directions. */
#ifndef ART_FILE_H
#define ART_FILE_H

#include "number.h"

/* Goes on with a CRC-32, which starts from UINT32_MAX and is inverted at the end. */
uint32_t art_checksum(uint32_t crc, const uint8_t *bytes, size_t n);

/* Writes a cell of one or two bytes and returns it, or returns the one that it reads. */
uint16_t art_file_cell(art_file *file, uint16_t cell, bool wide);

void art_file_u8(art_file *file, uint8_t *field);
void art_file_u16(art_file *file, uint16_t *field);
void art_file_u32(art_file *file, uint32_t *field);
void art_file_u64(art_file *file, uint64_t *field);

/* A finite value, stored as an IEEE double. */
void art_file_number(art_file *file, art_number *field);

/* Marks the file as damaged unless `sound`. True while there has been no error. */
bool art_file_check(art_file *file, bool sound);

#endif
