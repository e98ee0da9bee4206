// The NPU's part of ptekit_status_text. Each driver has it, so firmware without an NPU does not.
#pragma once

#include "runtime/image.h"

extern "C" PTEKIT_SHARED const char* ptekit_npu_status_text(ptekit_status status) {
  switch (status) {
    case PTEKIT_NPU_BUSY:
      return "the NPU is busy";
    case PTEKIT_NO_NPU:
      return "no NPU was given, or none answers";
    case PTEKIT_OTHER_NPU:
      return "the model is compiled for another NPU";
    case PTEKIT_NPU_NOT_RESET:
      return "the NPU does not reset to this security state";
    case PTEKIT_NPU_UNREACHABLE:
      return "the NPU cannot reach or write a region";
    case PTEKIT_NPU_FAULT:
      return "the NPU stopped with an error";
    case PTEKIT_NPU_TIMEOUT:
      return "the NPU timed out";
    default:
      return "unknown status";
  }
}
