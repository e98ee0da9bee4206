// What boot ROMs look for in flash, from each chip's data sheet. The linker script keeps the one that the board names.
// Those that set up an external flash read it on one data line, which every such flash can do as it is delivered.

// The RP2040's second stage. The ROM copies it to RAM, checks the CRC in its last word, which ptekit fills in after
// linking, and runs it. It has the SSI map the flash into memory.
asm(R"(
  .syntax unified
  .section .boot.rp2040, "ax", %progbits
  .thumb
  ldr r0, =0x18000000
  movs r1, #0
  str r1, [r0, #0x08]  @ SSIENR: off, while it is set up
  str r1, [r0, #0x04]  @ CTRLR1: one frame for each read
  movs r1, #4
  str r1, [r0, #0x14]  @ BAUDR: a quarter of the system clock
  ldr r1, =31 << 16 | 3 << 8
  str r1, [r0]         @ CTRLR0: frames of 32 bits, read after a command and an address
  ldr r1, =0x03 << 24 | 2 << 8 | 6 << 2
  movs r2, #0xf4
  str r1, [r0, r2]     @ SPI_CTRLR0: the command 03h, of 8 bits, and an address of 24
  movs r1, #1
  str r1, [r0, #0x08]
  ldr r0, =ptekit_reset_handler
  bx r0
  .ltorg
  .org 256
  .text
)");

// The RP2350's IMAGE_DEF: a loop of one block, with one item. The vector table is then at the start of the flash.
asm(R"(
  .section .boot.rp2350, "a", %progbits
  .balign 4
  .word 0xffffded3
  .byte 0x42, 1
  .short 0x1021  @ an executable for the RP2350's Arm cores, in the secure state
  .byte 0xff, 1, 0, 0
  .word 0        @ the offset of the next block
  .word 0xab123579
  .text
)");

// The i.MX RT1050's and RT1060's FlexSPI configuration, image vector table and boot data.
asm(R"(
  .section .boot.imxrt10xx, "a", %progbits
  .balign 4
0:.ascii "FCFB"
  .word 0x56010400, 0
  .byte 0, 3, 3, 0  @ sample on the internal clock; the hold and the setup time of the chip select
  .org 0x44
  .byte 1, 1, 2     @ a serial NOR flash, on one line, at 50 MHz
  .org 0x50
  .word ptekit_boot_memory_size
  .org 0x80
  .short 0x040b, 0x0818, 0x3008, 0x2404  @ to read: the command 0Bh, 24 bits of address, 8 idle clocks, the data
  .org 0x1c0
  .word 256, 4096   @ the bytes of a page and of a sector

  .org 0x1000
1:.word 0x412000d1, ptekit_reset_handler, 0, 0, 2f, 1b, 0, 0
2:.word 0b, ptekit_boot_memory_size, 0
  .org 0x2000
  .text
)");
