# make BOARD=microbit|mps2 [MODEL=a folder from `pyart-stream export`] [OUT=firmware.elf]
BOARD ?= microbit
OUT ?= $(BOARD).elf
PORT := $(dir $(lastword $(MAKEFILE_LIST)))
ROOT := $(PORT)../../..

CPU_microbit := -mcpu=cortex-m0 -Os
CPU_mps2 := -mcpu=cortex-m4 -O2
FLAGS := -mthumb -std=c99 -Wall -Wextra -Werror -ffreestanding -nostdlib \
	-ffunction-sections -fdata-sections -Wl,--gc-sections -L$(PORT) -I$(PORT) -T $(BOARD).ld

ifdef MODEL
LIBRARY := -DWITH_EXPORTED_MODEL -I$(MODEL) $(wildcard $(MODEL)/*.c)
else
LIBRARY := -I$(ROOT)/csrc -I$(ROOT)/firmware_bridge \
	$(wildcard $(ROOT)/csrc/*.c $(ROOT)/csrc/kernels/*.c $(ROOT)/firmware_bridge/*.c)
endif
MAIN ?= $(PORT)main.c

.PHONY: firmware
firmware:
	arm-none-eabi-gcc $(CPU_$(BOARD)) $(FLAGS) $(CFLAGS) $(LIBRARY) $(MAIN) \
		$(addprefix $(PORT),startup.c memory.c $(BOARD).c) -lgcc -o $(OUT)
	arm-none-eabi-size $(OUT)
