/* The flash calls of the vendors' SDKs, on a simulated chip, with the rules that their headers
 * state. It stands in for every header that a storage hook includes. The build gives the chip's
 * address, CHIP_BYTES, SECTOR_BYTES and WORD_BYTES. */
#ifndef SDK_STAND_INS_H
#define SDK_STAND_INS_H

#include "flash.h"

static uint8_t cells[CHIP_BYTES] __attribute__((section(".chip")));
static bool written[CHIP_BYTES];
static flash board = {cells, CHIP_BYTES, -1, 0, false, written};

static int program(size_t at, const void *bytes, size_t n) {
    assert((uintptr_t)bytes % 4 == 0);
    return chip_program(&board, WORD_BYTES, at, bytes, n);
}

static int erase_sector(size_t at, size_t n) {
    assert(n == SECTOR_BYTES);
    return chip_erase(&board, SECTOR_BYTES, at);
}

#if defined(ESP_PLATFORM)
enum { ESP_OK, ESP_PARTITION_TYPE_DATA };
typedef enum {
    ESP_PARTITION_SUBTYPE_DATA_FAT = 0x81,
    ESP_PARTITION_SUBTYPE_DATA_SPIFFS,
    ESP_PARTITION_SUBTYPE_ANY = 0xFF
} esp_partition_subtype_t;
typedef struct {
    uint32_t address, size;
} esp_partition_t;

static const esp_partition_t *esp_partition_find_first(int type, esp_partition_subtype_t subtype,
                                                       const char *label) {
    static const esp_partition_t only = {PROGRAM_BYTES, CHIP_BYTES - PROGRAM_BYTES};
    assert(type == ESP_PARTITION_TYPE_DATA);
    return (label ? !BORROWED : subtype == ESP_PARTITION_SUBTYPE_DATA_SPIFFS) ? &only : NULL;
}

static int esp_partition_read(const esp_partition_t *in, size_t at, void *bytes, size_t n) {
    return chip_read(&board, in->address + at, bytes, n);
}
#define esp_partition_read_raw esp_partition_read

static int esp_partition_write(const esp_partition_t *in, size_t at, const void *bytes, size_t n) {
    return program(in->address + at, bytes, n);
}

static int esp_partition_erase_range(const esp_partition_t *in, size_t at, size_t n) {
    return erase_sector(in->address + at, n);
}

#elif defined(__MBED__)
typedef struct {
    bool ready;
} flash_t;
static int unprotected;

#define mbed_mpu_manager_lock_ram_execution() unprotected++
#define mbed_mpu_manager_lock_rom_write() unprotected++
#define mbed_mpu_manager_unlock_ram_execution() unprotected--
#define mbed_mpu_manager_unlock_rom_write() unprotected--
#define flash_get_size(driver) CHIP_BYTES
#define flash_get_start_address(driver) (uint32_t)(uintptr_t)cells
#define flash_get_sector_size(driver, address) SECTOR_BYTES
#define flash_get_page_size(driver) WORD_BYTES

static int32_t flash_init(flash_t *driver) { return !(driver->ready = true); }

static size_t offset_of(const flash_t *driver, uint32_t address) {
    assert(driver->ready && unprotected == 2);
    return address - (uintptr_t)cells;
}

static int32_t flash_read(flash_t *driver, uint32_t address, uint8_t *bytes, uint32_t n) {
    return chip_read(&board, offset_of(driver, address), bytes, n);
}

static int32_t flash_program_page(flash_t *driver, uint32_t at, const uint8_t *bytes, uint32_t n) {
    return -program(offset_of(driver, at), bytes, n);
}

static int32_t flash_erase_sector(flash_t *driver, uint32_t address) {
    return -erase_sector(offset_of(driver, address), SECTOR_BYTES);
}

#elif defined(PICO_ON_DEVICE)
#define XIP_BASE ((uintptr_t)cells)
#define FLASH_PAGE_SIZE WORD_BYTES
#define FLASH_SECTOR_SIZE SECTOR_BYTES
#define PICO_FLASH_SIZE_BYTES CHIP_BYTES
#define PICO_OK 0
static bool alone;

static int flash_safe_execute(void (*job)(void *), void *argument, uint32_t milliseconds) {
    alone = milliseconds > 0;
    job(argument);
    alone = false;
    return PICO_OK;
}

#ifdef ARDUINO
void art_pico_run_alone(void (*job)(void *), void *argument) {
    flash_safe_execute(job, argument, 1);
}
#endif

/* Neither reports a failure. */
static void flash_range_program(uint32_t at, const uint8_t *bytes, size_t n) {
    assert(alone);
    program(at, bytes, n);
}

static void flash_range_erase(uint32_t at, size_t n) {
    assert(alone);
    erase_sector(at, n);
}

#elif defined(ARDUINO_ARCH_RENESAS)
#define BSP_DATA_FLASH_SIZE_BYTES CHIP_BYTES
#define BSP_FEATURE_FLASH_LP_DF_BLOCK_SIZE SECTOR_BYTES
enum { FSP_INVALID_VECTOR = -33, FSP_SUCCESS = 0, FSP_ERR_ALREADY_OPEN };
typedef struct {
    uint32_t opened;
} flash_lp_instance_ctrl_t;
typedef struct {
    bool data_flash_bgo;
    int irq, err_irq;
} flash_cfg_t;

static int R_FLASH_LP_Open(flash_lp_instance_ctrl_t *driver, const flash_cfg_t *settings) {
    assert(!settings->data_flash_bgo);
    return driver->opened++ ? FSP_ERR_ALREADY_OPEN : FSP_SUCCESS;
}

static int R_FLASH_LP_Write(flash_lp_instance_ctrl_t *driver, uintptr_t from, uintptr_t to,
                            size_t n) {
    assert(driver->opened);
    return program(to - (uintptr_t)cells, (const void *)from, n);
}

static int R_FLASH_LP_Erase(flash_lp_instance_ctrl_t *driver, uintptr_t address, uint32_t blocks) {
    assert(driver->opened);
    return erase_sector(address - (uintptr_t)cells, blocks * SECTOR_BYTES);
}
#endif

#endif
