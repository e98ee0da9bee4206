// Runs a data set through a model, a batch at a time on each thread.
#pragma once

#include "driver/options/runner.h"
#include "format/data_set.h"

namespace ptekit {

// A compiled model, and where it runs.
struct Subject {
  const RunnerOptions* runner = nullptr;
  BuildSettings settings;
  PreparedModel prepared;
  size_t output = 0;  // the one that is judged

  const CompiledEntry& entry() const { return prepared.model.entries.at(0); }
  const Port& output_port() const { return entry().outputs.at(output); }
  bool has_state() const { return prepared.model.region_bytes[PTEKIT_STATE] > 0; }
};

// For one sample. Of a recording, the outputs are those of its last call.
struct Answer {
  std::string name;
  std::vector<double> output;  // as real values
  std::vector<double> reference;
  int64_t real_inputs = 0;  // values that were quantised
  int64_t clipped_inputs = 0;
  std::string doubt;
};

struct AnswerRequest {
  const Subject* model = nullptr;
  const Subject* reference = nullptr;  // on the host; there may be none
  Preprocessing preprocessing;
  bool keeps_state = false;
  size_t threads = 1;
  Seconds timeout = kDefaultTimeout;  // of each call
  std::function<void(size_t done, size_t total)> progress;
  bool is_on_qemu = false;  // if there is firmware
};

// Calls `take` on this thread, in the samples' order.
void for_each_answer(const DataSet& set, const AnswerRequest& request,
                     const std::function<void(size_t sample, const Answer&)>& take);

}  // namespace ptekit
