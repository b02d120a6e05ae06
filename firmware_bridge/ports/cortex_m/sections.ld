/* Each board's script names FLASH, STORE and RAM. The RAM that is left over holds the model. */
ENTRY(reset)
STACK_BYTES = 1280;

SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) . = ALIGN(8); } > FLASH
    .data : ALIGN(8) { data_start = .; *(.data*) . = ALIGN(8); data_end = .; } > RAM AT > FLASH
    .bss : ALIGN(8) { *(.bss*) *(COMMON) . = ALIGN(8); bss_end = .; } > RAM
    /DISCARD/ : { *(.ARM.exidx*) }
}

data_source = LOADADDR(.data);
stack_top = ORIGIN(RAM) + LENGTH(RAM);
free_start = bss_end;
free_end = stack_top - STACK_BYTES;
store_start = ORIGIN(STORE);
store_end = ORIGIN(STORE) + LENGTH(STORE);
ASSERT(free_start <= free_end, "The model leaves no room for the stack. Export it with --memory.")
