/* The driver for Arm's Ethos-U55, U65 and U85.
 *
 *   ptekit_npu_init(&npu, &config);     once; then give &npu to each model that uses it
 *   ptekit_npu_interrupt(&npu);         from the NPU's interrupt handler
 *
 * ptekit_run does the rest. The caller owns the handle, and the driver has no other state.
 *
 * A library that is generated with --npu-driver arm hands its jobs to the firmware's own copy of Arm's driver. That
 * keeps the interrupt, so there is no ptekit_npu_interrupt. Of the configuration, only `context`, `flush`,
 * PTEKIT_NPU_COHERENT and PTEKIT_NPU_NON_BLOCKING then apply. */
#ifndef PTEKIT_NPU_H
#define PTEKIT_NPU_H

#include "ptekit.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Of the NPU's two scratch regions: a line of the data cache, which they must not share with other data. */
#define PTEKIT_NPU_ALIGNMENT 32

/* The NPU's two ways to memory. The external port of an Ethos-U55 can only read. */
enum { PTEKIT_NPU_SRAM_PORT = 0, PTEKIT_NPU_EXTERNAL_PORT = 1 };

/* Where the NPU finds something. */
typedef struct ptekit_npu_place {
  uint64_t address;
  uint32_t port;
} ptekit_npu_place;

enum {
  PTEKIT_NPU_NON_SECURE = 1,    /* the NPU's accesses are non-secure */
  PTEKIT_NPU_UNPRIVILEGED = 2,  /* and unprivileged */
  PTEKIT_NPU_NO_INTERRUPT = 4,  /* nothing calls ptekit_npu_interrupt, so the driver reads the status instead */
  PTEKIT_NPU_COHERENT = 8,      /* the NPU's memory is not cached, so the driver leaves the data cache alone */
  PTEKIT_NPU_NON_BLOCKING = 16, /* ptekit_step returns PTEKIT_NPU_BUSY while the NPU works; call it again */
  PTEKIT_NPU_STAY_POWERED = 32  /* between jobs the NPU is neither let power off nor reset, so its counters last */
};

/* Start from all zeros. Only `registers` and the SRAM are needed. */
typedef struct ptekit_npu_config {
  uintptr_t registers;
  uintptr_t sram_start; /* what lies here goes through the SRAM port, and all else through the external one */
  size_t sram_size;
  uint32_t flags;
  uint32_t axi_limits[2]; /* by port, as the AXI limit registers take them; 0 for the NPU's largest */
  uint32_t timeout;       /* of a job, in the units of `now`; 0 for none */

  /* Each hook may be NULL, and gets `context` first. */
  void* context;
  uint32_t (*now)(void*); /* a clock that may wrap around */
  void (*wait)(void*);    /* sleeps until `wake`; it may return sooner, and must for a time-out to be noticed */
  void (*wake)(void*);    /* called in the interrupt */
  void (*lock)(void*);    /* held around each blocking job, for threads that share the NPU */
  void (*unlock)(void*);
  void (*remap)(void*, const void* data, ptekit_npu_place* place); /* corrects `place`, if the NPU's map differs */
  void (*flush)(void*, const void* data, size_t size); /* cleans and invalidates, in place of the driver's own code */
  void (*begin)(void*);                                /* the NPU is powered and set up, and starts next */
  void (*end)(void*); /* the job is over, however it ended, and the NPU's registers are as it left them */
} ptekit_npu_config;

/* The memories that a command stream addresses, as Vela numbers them. */
enum { PTEKIT_JOB_WEIGHTS = 0, PTEKIT_JOB_SCRATCH = 1, PTEKIT_JOB_FAST_SCRATCH = 2, PTEKIT_JOB_REGION_COUNT = 3 };

typedef struct ptekit_npu_job {
  uint32_t config_word; /* the CONFIG and ID registers of the NPU that it was compiled for */
  uint32_t id_word;
  ptekit_memory commands; /* in an image, they follow the 32-byte header that Arm's driver reads */
  ptekit_memory regions[PTEKIT_JOB_REGION_COUNT];
} ptekit_npu_job;

/* Private: a job's regions, as Arm's driver takes them. */
typedef struct ptekit_npu_bases {
  uint64_t addresses[PTEKIT_JOB_REGION_COUNT];
  size_t sizes[PTEKIT_JOB_REGION_COUNT];
} ptekit_npu_bases;

struct ptekit_npu {
  /* The STATUS and QREAD registers as the last job left them: why and where it failed. */
  uint32_t status_register;
  uint32_t command_offset;

  /* The rest is private. */
  const ptekit_npu_config* config;
  uint32_t config_word;
  uint32_t id_word;
  volatile uint32_t phase;
  uint32_t start_time;
  const void* owner;
  void* reserved_driver;
  ptekit_npu_bases bases;
};

/* Resets the NPU. `config` must outlive the handle. Enable the NPU's interrupt afterwards. */
ptekit_status ptekit_npu_init(ptekit_npu* npu, const ptekit_npu_config* config);

void ptekit_npu_interrupt(ptekit_npu* npu);

/* Locks the NPU, runs a job to its end and unlocks. */
ptekit_status ptekit_npu_run(ptekit_npu* npu, const ptekit_npu_job* job);

/* The same without blocking or locking: start, then poll while that gives PTEKIT_NPU_BUSY. Starting gives that too,
 * and does nothing, until the job before has been polled to its end. */
ptekit_status ptekit_npu_start(ptekit_npu* npu, const ptekit_npu_job* job);
ptekit_status ptekit_npu_poll(ptekit_npu* npu);

/* Abandons the job that is running, if there is one. */
ptekit_status ptekit_npu_cancel(ptekit_npu* npu);

#ifdef __cplusplus
}
#endif

#endif
