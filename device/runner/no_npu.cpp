#include "npu.h"

namespace ptekit::runner {

void set_up_npu(ptekit_config& /*config*/) {}
void send_npu_jobs() {}

}  // namespace ptekit::runner
