/* Arm's MPS3 board with the AN547 image, at its secure addresses. */
MEMORY {
  itcm (rx) : ORIGIN = 0x10000000, LENGTH = 512K
  dtcm (rw) : ORIGIN = 0x30000000, LENGTH = 512K
  sram (rw) : ORIGIN = 0x31000000, LENGTH = 2M
  ddr (r) : ORIGIN = 0x70000000, LENGTH = 256M
}

ENTRY(reset_handler)

SECTIONS {
  .vectors : { KEEP(*(.vectors)) } > itcm
  /* Interrupt 56, after the core's own 16 exceptions. */
  .npu_vector ORIGIN(itcm) + 4 * (16 + 56) : { KEEP(*(.vectors.npu)) } > itcm
  .text : { *(.text .text.*) } > itcm
  .rodata : { *(.rodata .rodata.*) } > itcm
  .ARM.exidx : { *(.ARM.exidx .ARM.exidx.*) } > itcm

  .data : ALIGN(4) { data_start = .; *(.data .data.*) . = ALIGN(4); data_end = .; } > dtcm AT> itcm
  data_load = LOADADDR(.data);
  .bss (NOLOAD) : ALIGN(4) { bss_start = .; *(.bss .bss.* COMMON) . = ALIGN(4); bss_end = .; } > dtcm AT> dtcm
  .stack (NOLOAD) : ALIGN(8) { . += 16K; stack_top = .; } > dtcm AT> dtcm

  /* The sections that CMakeLists.txt names for the model. ptekit needs no values in them. */
  .external : { *(.external) } > ddr
  .sram (NOLOAD) : { *(.sram) } > sram
}
