/* All of an Uno R4's data flash, through Renesas's driver. Arduino's EEPROM library lies in the
 * same flash, and erases a whole block for each byte that it changes, which no save would survive.
 */
#include <r_flash_lp.h>

#define RA_DATA_FLASH 0x40100000

static flash_lp_instance_ctrl_t ra_driver;

/* Opening also makes the flash readable. With no callback, each call waits until it is done. */
static storage_area find_area(void) {
    static const flash_cfg_t settings = {
        .data_flash_bgo = false, .irq = FSP_INVALID_VECTOR, .err_irq = FSP_INVALID_VECTOR};
    if (!ra_driver.opened && R_FLASH_LP_Open(&ra_driver, &settings) != FSP_SUCCESS) {
        return (storage_area){0, 0, 0};
    }
    return (storage_area){RA_DATA_FLASH, BSP_DATA_FLASH_SIZE_BYTES,
                          BSP_FEATURE_FLASH_LP_DF_BLOCK_SIZE};
}

static int read_area(uintptr_t address, void *bytes, size_t n) {
    art_copy(bytes, (const void *)address, n);
    return 0;
}

static int write_area(uintptr_t address, const void *bytes, size_t n) {
    return R_FLASH_LP_Write(&ra_driver, (uintptr_t)bytes, address, n) != FSP_SUCCESS;
}

static int erase_area(uintptr_t address) {
    return R_FLASH_LP_Erase(&ra_driver, address, 1) != FSP_SUCCESS;
}
