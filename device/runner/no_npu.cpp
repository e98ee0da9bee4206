#include "npu.h"

namespace ptekit::runner {

void set_up_npu(ptekit_config& /*config*/) {}
void count_next_npu_job() {}
void send_npu_counts(int32_t /*step*/) {}
void send_npu_jobs() {}

}  // namespace ptekit::runner
