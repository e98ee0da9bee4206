/* The ptekit device runtime: runs a model that ptekit has compiled to an image.
 *
 *   ptekit_init(&model, &config);
 *   ptekit_input(&model, 0, 0, &input);    then fill input.data
 *   ptekit_run(&model, 0);
 *   ptekit_output(&model, 0, 0, &output);  then read output.data
 *
 * The caller owns all memory. The runtime has no global state, so models can run side by side. */
#ifndef PTEKIT_H
#define PTEKIT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Of the image and of every region. */
#define PTEKIT_ALIGNMENT 16

/* For the declarations of memories, in any version of C or C++. */
#define PTEKIT_ALIGNED(bytes) __attribute__((aligned(bytes)))
#define PTEKIT_SECTION(name) __attribute__((section(name)))

#ifdef __cplusplus
#define PTEKIT_CAST(type, pointer) static_cast<type>(pointer)
#else
#define PTEKIT_CAST(type, pointer) (pointer)
#endif

typedef int32_t ptekit_status;
enum {
  PTEKIT_OK = 0,
  PTEKIT_NOT_AN_IMAGE = 1,
  PTEKIT_OTHER_VERSION = 2,
  PTEKIT_IMAGE_TOO_LARGE = 3, /* longer than the memory that is said to hold it */
  PTEKIT_IMAGE_CORRUPT = 4,
  PTEKIT_OTHER_INSTRUCTION_SET = 5,
  PTEKIT_KERNEL_MISSING = 6,
  PTEKIT_REGION_TOO_SMALL = 7,
  PTEKIT_MISALIGNED = 8,
  PTEKIT_NO_SUCH_INDEX = 9,       /* of an entry point, an input or an output */
  PTEKIT_INDEX_OUT_OF_RANGE = 10, /* in the model's own data, such as a token past an embedding table */
  PTEKIT_DIVISION_BY_ZERO = 11,
  PTEKIT_SELF_TEST_FAILED = 12, /* an output is not the known one */

  /* Only from a model that uses an NPU: see ptekit_npu.h. */
  PTEKIT_NPU_BUSY = 32, /* not a failure: ask again */
  PTEKIT_NO_NPU = 33,
  PTEKIT_OTHER_NPU = 34, /* than the model was compiled for */
  PTEKIT_NPU_NOT_RESET = 35,
  PTEKIT_NPU_UNREACHABLE = 36, /* a memory that the NPU cannot address, or must write through a read-only port */
  PTEKIT_NPU_FAULT = 37,
  PTEKIT_NPU_TIMEOUT = 38
};

/* The writable memories of a model. Each can be placed on its own, and one of size 0 needs no pointer. */
enum {
  PTEKIT_ARENA = 0,        /* inputs, outputs and working memory; models may share their arenas, and nothing else */
  PTEKIT_STATE = 1,        /* kept from one run to the next */
  PTEKIT_NPU_SCRATCH = 2,  /* an NPU's working memory, and the inputs and outputs that it uses directly */
  PTEKIT_FAST_SCRATCH = 3, /* an NPU's cache in SRAM */
  PTEKIT_ARENA2 = 4,       /* the further parts of an arena that is spread over a board's memories */
  PTEKIT_ARENA3 = 5,
  PTEKIT_REGION_COUNT = 6
};

/* Element types, numbered as in ExecuTorch. */
enum {
  PTEKIT_UINT8 = 0,
  PTEKIT_INT8 = 1,
  PTEKIT_INT16 = 2,
  PTEKIT_INT32 = 3,
  PTEKIT_INT64 = 4,
  PTEKIT_FLOAT16 = 5,
  PTEKIT_FLOAT32 = 6,
  PTEKIT_FLOAT64 = 7,
  PTEKIT_BOOL = 11,
  PTEKIT_BFLOAT16 = 15,
  PTEKIT_UINT16 = 27,
  PTEKIT_UINT32 = 28,
  PTEKIT_UINT64 = 29
};

/* A row of the table of linked kernels, which ptekit generates. */
typedef struct ptekit_kernel {
  uint32_t id;
  ptekit_status (*run)(const void* params, uint8_t* const* regions);
} ptekit_kernel;

typedef struct ptekit_memory {
  void* data;
  size_t size;
} ptekit_memory;

typedef struct ptekit_npu ptekit_npu;

typedef struct ptekit_config {
  const void* image;            /* must outlive the model */
  const ptekit_kernel* kernels; /* in order of id; must outlive the model */
  size_t kernel_count;
  ptekit_memory regions[PTEKIT_REGION_COUNT];
  ptekit_npu* npu; /* NULL, unless the model uses one */
} ptekit_config;

/* A model that is ready to run. Its fields are private. */
typedef struct ptekit_model {
  uint8_t* regions[PTEKIT_REGION_COUNT + 5];
  const ptekit_kernel* kernels;
  size_t kernel_count;
  const void* step;
} ptekit_model;

typedef struct ptekit_entry_info {
  const char* name; /* of the method */
  uint32_t input_count;
  uint32_t output_count;
  uint32_t step_count;
} ptekit_entry_info;

typedef struct ptekit_tensor {
  void* data;
  uint32_t bytes;
  uint32_t type;
  uint32_t rank;
  const uint32_t* shape;    /* as PyTorch shows it */
  const uint8_t* dim_order; /* the axes from the outermost in memory to the innermost */
  float scale;              /* of the quantisation that the values pass through; 0 if there is none */
  int32_t zero_point;
} ptekit_tensor;

/* Checks the length and the checksum of an image that lies in `capacity` bytes. It reads the whole image: call it
 * before ptekit_init for an image that was flashed or received apart from the firmware. */
ptekit_status ptekit_verify(const void* image, size_t capacity);

/* The bytes that a valid image needs in a region. */
size_t ptekit_region_size(const void* image, uint32_t region);

/* Checks the image's header against the firmware and the regions, and resets the state. */
ptekit_status ptekit_init(ptekit_model* model, const ptekit_config* config);

/* Returns the state to its initial value. */
void ptekit_reset(ptekit_model* model);

/* Entry points are a model's methods, each for one set of input shapes. They share constants and state. */
uint32_t ptekit_entry_count(const ptekit_model* model);
ptekit_status ptekit_entry(const ptekit_model* model, uint32_t entry, ptekit_entry_info* info);

/* A run may overwrite its inputs, and outputs last only until the next run or write to an input or the arena. */
ptekit_status ptekit_input(const ptekit_model* model, uint32_t entry, uint32_t index, ptekit_tensor* tensor);
ptekit_status ptekit_output(const ptekit_model* model, uint32_t entry, uint32_t index, ptekit_tensor* tensor);

/* The address alone, or NULL if there is no such tensor. A generated header gives it its type. */
void* ptekit_input_data(const ptekit_model* model, uint32_t entry, uint32_t index);
const void* ptekit_output_data(const ptekit_model* model, uint32_t entry, uint32_t index);

ptekit_status ptekit_run(ptekit_model* model, uint32_t entry);

/* ptekit_run in pieces, to yield or to measure between steps: start, then step while ptekit_next_step is not -1. */
ptekit_status ptekit_start(ptekit_model* model, uint32_t entry);
ptekit_status ptekit_step(ptekit_model* model);

/* The index in its entry point of the step that is running, has failed or runs next; -1 when the run is over. */
int32_t ptekit_next_step(const ptekit_model* model);

/* A short English phrase for a status. */
const char* ptekit_status_text(ptekit_status status);

#ifdef __cplusplus
}
#endif

#endif
