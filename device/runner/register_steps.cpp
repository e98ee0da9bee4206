#include "register_steps.h"

// A wait gives up after 2^21 reads, which take a tenth of a second at 480 MHz.
asm(R"(
  .syntax unified
  .equ kWrite, 1
  .equ kChange, 2
  .equ kIf, 4
  .equ kDelay, 5

  @ Does the access to the step's register with the step's width.
  .macro access word, half, byte
  ldr r2, [r0, #4]
  ldrb r1, [r0, #1]
  cmp r1, #2
  beq 2f
  blo 1f
  \word r3, [r2]
  b 4f
1:\byte r3, [r2]
  b 4f
2:\half r3, [r2]
4:
  .endm

  .section .text.ptekit_run_steps, "ax", %progbits
  .global ptekit_run_steps, ptekit_run_steps_end
  .type ptekit_run_steps, %function
  .thumb_func
ptekit_run_steps:
.Lstep:
  ldrb r1, [r0]
  movs r3, #1
  lsls r3, r3, #21
  mov r12, r3
  ldr r3, [r0, #12]
  cmp r1, #kWrite
  beq .Lstore
  cmp r1, #kDelay
  beq .Ldelay
  cmp r1, #0
  bne .Lread
  movs r0, #0
  bx lr

.Lread:
  access ldr, ldrh, ldrb
  ldrb r1, [r0]
  ldr r2, [r0, #8]
  cmp r1, #kChange
  beq .Lchange
  ands r3, r2
  ldr r2, [r0, #12]
  cmp r3, r2
  beq .Lnext
  cmp r1, #kIf
  beq .Lskip
  mov r3, r12
  subs r3, #1
  mov r12, r3
  bne .Lread
  bx lr

.Lskip:
  ldrh r1, [r0, #2]
  lsls r1, r1, #4
  adds r0, r0, r1
  b .Lnext

.Ldelay:
  subs r3, #1
  bhi .Ldelay
  b .Lnext

.Lchange:
  bics r3, r2
  ldr r2, [r0, #12]
  orrs r3, r2
.Lstore:
  access str, strh, strb
  dsb
  isb
.Lnext:
  adds r0, #16
  b .Lstep
ptekit_run_steps_end:
  .size ptekit_run_steps, . - ptekit_run_steps
  .text
)");
