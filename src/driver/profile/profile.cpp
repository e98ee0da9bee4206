#include "driver/profile/profile.h"

#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "driver/run/host_flow.h"
#include "firmware/memory_map.h"

namespace ptekit {
namespace {

void check_file_names(const ProfileOptions& options) {
  if (options.compare == "") bad_input("--compare takes the name of a file");
  if (options.html) check_output(*options.html, kPageOutput);
  if (options.etdump) check_output(*options.etdump, kEtdumpOutput);
  const auto resolved = [](const Path& file) { return weakly_canonical(absolute(file)); };
  if (options.html && options.etdump && resolved(*options.html) == resolved(*options.etdump)) {
    bad_input("--html would overwrite {}, which --etdump names too; name another file", printable(*options.html));
  }
}

size_t chosen_call(const std::optional<double>& wanted, size_t count) {
  if (!wanted) return count - 1;
  if (!(*wanted >= 0 && *wanted < static_cast<double>(count)) || *wanted != std::floor(*wanted)) {
    bad_input("there is no call {}: the run makes {} call{}, numbered from 0", *wanted, with_commas(count),
              count == 1 ? "" : "s");
  }
  return static_cast<size_t>(*wanted);
}

// Of the call that is shown.
ProfileRecord record_of(const ProfileReport& report) {
  const RunReport& run = report.run;
  const CallProfile& profile = report.calls[report.call];
  const CallResult& result = run.calls[report.call].result;
  ProfileRecord record{.target = run.target.name(),
                       .method = profile.entry->method,
                       .instructions = instructions_in(profile.whole),
                       .step_instructions = instructions_in(profile.cost),
                       .cycles = cycles_in(profile.whole),
                       .code_bytes = run.firmware ? run.firmware->code_bytes : 0,
                       .model_bytes = run.model().image.size(),
                       .ram_bytes = run.firmware ? run.firmware->ram_bytes() : working_bytes(run.model())};
  record.clock = profile.timing.clock;
  if (result.npu) record.npu_macs = result.npu->macs;
  for (const ProfiledStep& step : profile.steps) {
    const StepSummary& summary = *step.summary;
    record.steps.push_back({summary.kernel, summary.op, summary.output_shape, static_cast<uint64_t>(summary.macs),
                            instructions_in(step.cost), cycles_in(step.cost)});
  }
  return record;
}

}  // namespace

ProfileReport profile_model(ProfileOptions options, const Listener& listener) {
  if (wants_host_flow(options.run)) {
    unsupported(
        "VGF and TOSA models have no firmware, and so no steps to count; use 'ptekit run', or export the model for a "
        "core or an Ethos-U");
  }
  check_file_names(options);
  std::optional<ProfileRecord> earlier;
  if (options.compare) earlier = read_profile_record(*options.compare);

  options.run.runner.trace = true;
  options.run.model.compares_plans = true;
  ProfileReport report{.model = options.run.model.model, .run = perform_run(options.run, listener)};
  report.run.lists_steps = false;  // the profile does
  report.call = chosen_call(options.call, report.run.calls.size());
  for (size_t k = 0; k < report.run.calls.size(); ++k) report.calls.push_back(report.run.profile_of(k));
  if (earlier) report.comparison = compare_profiles(std::move(*earlier), record_of(report));
  return report;
}

}  // namespace ptekit
