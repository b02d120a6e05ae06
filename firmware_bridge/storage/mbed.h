/* The end of an Mbed OS board's flash, through the layer that FlashIAP wraps for C++. */
#if ART_SEES(<mbed_config.h>)
#include <mbed_config.h> /* Arduino's build leaves it to us. Without it the MPU's calls do nothing. */
#endif

#include <hal/flash_api.h>
#include <platform/mbed_mpu_mgmt.h>

extern uint32_t __etext, __data_start__, __data_end__;

static flash_t mbed_flash;

/* Some drivers run from RAM, and the MPU forbids both that and writing to flash. */
static void lift_protection(void) {
    mbed_mpu_manager_lock_ram_execution();
    mbed_mpu_manager_lock_rom_write();
}

static int protect_again(int32_t status) {
    mbed_mpu_manager_unlock_rom_write();
    mbed_mpu_manager_unlock_ram_execution();
    return status != 0;
}

static storage_area find_area(void) {
    const storage_area none = {0, 0, 0};
    lift_protection();
    if (protect_again(flash_init(&mbed_flash))) return none;
    const uint32_t size = flash_get_size(&mbed_flash);
    const uint32_t bytes = size / 4 < ART_FLASH_BYTES ? size / 4 : ART_FLASH_BYTES;
    const uint32_t end = flash_get_start_address(&mbed_flash) + size, start = end - bytes;
    const uint32_t sector = flash_get_sector_size(&mbed_flash, end - 1);
    /* The first values of the variables follow the code. */
    const uintptr_t program_end =
        (uintptr_t)&__etext + ((uintptr_t)&__data_end__ - (uintptr_t)&__data_start__);
    if (start < program_end || bytes % sector) return none;
    if (flash_get_sector_size(&mbed_flash, start) != sector) return none;
    if (ART_STORE_UNIT % flash_get_page_size(&mbed_flash)) return none;
    return (storage_area){start, bytes, sector};
}

static int read_area(uintptr_t address, void *bytes, size_t n) {
    lift_protection();
    return protect_again(flash_read(&mbed_flash, (uint32_t)address, bytes, (uint32_t)n));
}

static int write_area(uintptr_t address, const void *bytes, size_t n) {
    lift_protection();
    return protect_again(flash_program_page(&mbed_flash, (uint32_t)address, bytes, (uint32_t)n));
}

static int erase_area(uintptr_t address) {
    lift_protection();
    return protect_again(flash_erase_sector(&mbed_flash, (uint32_t)address));
}
