/* The Ethos-U of a Corstone-300. */
#ifndef NPU_H
#define NPU_H

#include "ptekit_npu.h"

extern ptekit_npu npu;

/* Resets the NPU, and enables its interrupt. */
ptekit_status npu_start(void);

#endif
