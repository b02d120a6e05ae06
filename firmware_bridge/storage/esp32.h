/* An ESP32's data partition named "pyart". Arduino's stock tables have none, so a file system's
 * partition is borrowed, for as long as no file system is made in it. */
#include <esp_partition.h>

#define ESP_SECTOR_BYTES 4096
#define ESP_MARGIN_BYTES (2 * ESP_SECTOR_BYTES) /* at each end, where a file system would show */

static const esp_partition_t *partition;
static bool is_borrowed;

static int read_area(uintptr_t address, void *bytes, size_t n) {
    return esp_partition_read(partition, address, bytes, n) != ESP_OK;
}

static bool is_margin_blank(size_t start) {
    uint32_t words[32];
    for (size_t at = start; at < start + ESP_MARGIN_BYTES; at += sizeof words) {
        if (esp_partition_read_raw(partition, at, words, sizeof words) != ESP_OK) return false;
        for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
            if (words[i] != UINT32_MAX) return false;
        }
    }
    return true;
}

static bool is_ours(void) {
    return !is_borrowed ||
           (is_margin_blank(0) && is_margin_blank(partition->size - ESP_MARGIN_BYTES));
}

static const esp_partition_t *find_data(esp_partition_subtype_t subtype, const char *label) {
    return esp_partition_find_first(ESP_PARTITION_TYPE_DATA, subtype, label);
}

static storage_area find_area(void) {
    partition = find_data(ESP_PARTITION_SUBTYPE_ANY, "pyart");
    is_borrowed = !partition;
    if (!partition) partition = find_data(ESP_PARTITION_SUBTYPE_DATA_SPIFFS, NULL);
    if (!partition) partition = find_data(ESP_PARTITION_SUBTYPE_DATA_FAT, NULL);
    const size_t margin = is_borrowed ? ESP_MARGIN_BYTES : 0;
    if (!partition || partition->size < 2 * margin || !is_ours()) return (storage_area){0, 0, 0};
    return (storage_area){margin, partition->size - 2 * margin, ESP_SECTOR_BYTES};
}

static int write_area(uintptr_t address, const void *bytes, size_t n) {
    return esp_partition_write(partition, address, bytes, n) != ESP_OK;
}

/* Every save starts with this, so it also notices a file system that was made since start-up. */
static int erase_area(uintptr_t address) {
    return !is_ours() || esp_partition_erase_range(partition, address, ESP_SECTOR_BYTES) != ESP_OK;
}
