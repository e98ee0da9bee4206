#include "driver/options/runner.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "base/error.h"
#include "base/text.h"
#include "base/tools.h"
#include "driver/run/intermediate_files.h"
#include "firmware/memory_map.h"
#include "sim/fvp.h"
#include "sim/host.h"
#include "sim/probe/probe.h"
#include "sim/qemu.h"
#include "target/address_space.h"

namespace ptekit {
namespace {

uint32_t parse_32_bits(std::string_view flag, const std::string& text, std::string_view example) {
  const std::optional<uint64_t> value = parse_size(text);
  if (!value || *value > UINT32_MAX) bad_input("{} {}: expected {}", flag, printable(text), example);
  return *value;
}

void check_tolerance(const ToleranceRequest& tolerance) {
  for (const std::optional<double>& value : {tolerance.atol, tolerance.rtol}) {
    if (value && !(std::isfinite(*value) && *value >= 0)) bad_input("--atol and --rtol take 0 or more, not {}", *value);
  }
}

Target host_beside(std::string_view npu) { return parse_target(npu.empty() ? "host" : fmt::format("host+{}", npu)); }

// A board file that maps itself onto its stand-in has made those addresses known, and a placement is one of them.
void relink_for_qemu(BuildSettings& settings) {
  Board relinked = as_qemu_has_it(settings.board);
  if (relinked.reset_address && settings.image_address) {
    const BoardMemory& memory = memory_of_image(settings);
    settings.image_address = *settings.image_address - memory.address + relinked.memory(memory.name).address;
  }
  settings.board = std::move(relinked);
}

void check_probe(const RunnerOptions& options, const ModelOptions& model, const Target& target) {
  ServerAddress::parse(options.probe.value());
  if (target.is_host() || options.sim == "host" || options.sim == "fvp" || options.debug.wants_debugger()) {
    bad_input("--probe runs firmware on a chip; name a Cortex-M target, and leave out --sim and --gdb");
  }
  if (model.board.empty()) {
    bad_input(
        "--probe needs the chip's memories; name them with --board, for which 'ptekit targets' lists the choices");
  }
}

// The same calls on QEMU give the estimate that the chip's cycles stand beside.
void add_estimates(std::vector<CallResult>& results, const RunnerOptions& options, const Workload& workload,
                   BuildSettings settings) {
  RunnerOptions simulated = options;
  simulated.build_dir.clear();
  simulated.with_flash_files = false;
  relink_for_qemu(settings);
  std::vector<CallResult> estimates;
  try {
    estimates = run_on_qemu(simulated.build(workload, settings), workload.model, workload.calls, {.is_timed = true});
  } catch (const Error& error) {
    fmt::print(stderr, "ptekit: warning: the run has no estimate: {}\n", error.what());
    return;
  }
  bool is_told = false;
  for (size_t k = 0; k < results.size(); ++k) {
    CallResult& result = results[k];
    if (!is_told && !std::ranges::equal(result.outputs, estimates[k].outputs, {}, &Array::data, &Array::data)) {
      is_told = true;
      fmt::print(
          stderr,
          "ptekit: warning: the chip's outputs of call {} differ from QEMU's; check the board's clocks and memories\n",
          k);
    }
    result.cost = estimates[k].cost;
    result.visits = std::move(estimates[k].visits);
    result.npu = std::move(estimates[k].npu);
    result.npu_jobs = std::move(estimates[k].npu_jobs);
  }
}

// The steps before a failure are those that matter most, so they are saved too.
void dump_intermediates(const Path& folder, const Workload& workload, const std::function<void(Intermediates&)>& run) {
  Intermediates tensors;
  try {
    run(tensors);
  } catch (const Error&) {
    if (!tensors.empty()) write_intermediates(folder, tensors, workload.model, workload.calls);
    throw;
  }
  write_intermediates(folder, tensors, workload.model, workload.calls);
}

}  // namespace

WorkloadRequest RunnerOptions::request(Purpose purpose) const {
  check_tolerance(tolerance);
  return {.purpose = purpose, .tolerance = tolerance};
}

BuildSettings RunnerOptions::settings(const ModelOptions& model, const Target& target) const {
  check_tolerance(tolerance);
  if (probe) check_probe(*this, model, target);
  debug.check(target.is_host() ? "host" : sim);
  // The same code, with the tables that a debugger reads. A named directory keeps the build type that it has.
  const bool adds_debug_tables = debug.wants_debugger() && build_type == "Release" && build_dir.empty();
  BuildSettings settings{.target = sim == "host" ? host_beside(target.npu) : target,
                         .toolchain = toolchain,
                         .build_type = adds_debug_tables ? "RelWithDebInfo" : build_type,
                         .selected_ops = model.selected_ops(),
                         .external_weights = external_weights};
  if (has_lost_hex_prefix(placement)) bad_input("--pte-placement {0} would be read as decimal; write 0x{0}", placement);
  if (placement != "elf")
    settings.image_address = parse_32_bits("--pte-placement", placement, "elf, or an address such as 0x38000000");
  if (!arena_size.empty())
    settings.arena_size = parse_32_bits("--arena-size", arena_size, "a size below 4 GiB, such as 256K");
  if (!npu_scratch_size.empty()) {
    settings.npu_scratch_size =
        parse_32_bits("--npu-scratch-size", npu_scratch_size, "a size below 4 GiB, such as 256K");
  }
  if (target.npu.empty() && (external_weights || !npu_scratch_size.empty())) {
    bad_input("--external-weights and --npu-scratch-size are for an Ethos-U, and the target is {}", target.name());
  }
  if (settings.target.is_host()) {
    if ((!model.board.empty() && target.npu.empty()) || settings.image_address || sim == "fvp") {
      bad_input("the host target has no --board, --pte-placement or FVP");
    }
    if (target.npu.empty()) return settings;
  }
  settings.board = load_board(model.board.empty() ? default_board_of(target) : model.board);
  check_board_runs(settings.board, settings.target);
  if (sim == "fvp" || probe) check_npu_is_wired(settings.board, settings.target);
  if (sim == "qemu" && !probe) relink_for_qemu(settings);
  return settings;
}

Firmware RunnerOptions::build(const Workload& workload, BuildSettings settings) const {
  settings.npu = workload.model.npu;
  return build_firmware(workload.model, encode_cases(workload.model, workload.cases, tolerance), settings,
                        {build_root, build_dir, with_flash_files});
}

std::shared_ptr<const PreparedModel> RunnerOptions::prepare(ModelOptions model, const WorkloadRequest& request,
                                                            const BuildSettings& settings,
                                                            std::optional<uint64_t> max_ram,
                                                            std::optional<Firmware>& firmware,
                                                            const Listener& listener) const {
  constexpr int kAttempts = 4;
  const auto prepared = [&](const Listener& told) {
    return std::make_shared<const PreparedModel>(model.prepare(settings.target, request, build_root, told));
  };
  model.shows_intermediates = debug.dump_folder.has_value();
  if (!max_ram || firmware || settings.target.is_host()) return prepared(listener);
  const auto limit = static_cast<int64_t>(std::min<uint64_t>(*max_ram, UINT32_MAX));
  model.working_ram = limit;
  for (int attempt = 1;; ++attempt) {
    auto workload = prepared(attempt == 1 ? listener : Listener{[](const Exported&) {}, [](const Finding&) {}});
    firmware = concerning(printable(model.model), [&] { return build(*workload, settings); });
    const int64_t excess = static_cast<int64_t>(firmware->ram_bytes()) - limit;
    const bool is_smallest = !workload->model.ram_advice.empty();
    if (excess <= 0 || is_smallest || attempt > kAttempts) return workload;
    model.working_ram = attempt < kAttempts ? static_cast<int64_t>(working_bytes(workload->model)) - excess : 0;
  }
}

Probe& RunnerOptions::connect_probe() const {
  if (!connected_probe || !connected_probe->is_usable()) {
    connected_probe = std::make_shared<Probe>(ServerAddress::parse(probe.value()));
  }
  return *connected_probe;
}

std::vector<CallResult> RunnerOptions::simulate(const Workload& workload, const BuildSettings& settings,
                                                std::optional<Firmware>& firmware, Seconds timeout) const {
  // These come before the time that a build takes.
  if (probe) connect_probe();
  if (sim == "fvp") find_fvp(settings);
  std::optional<Connection> debugger;
  if (debug.wants_debugger()) debugger.emplace(debug.port());

  if (!firmware && !settings.target.is_host()) firmware = build(workload, settings);
  if (firmware) firmware->settings.board.clock = settings.board.clock;  // which the ELF does not record
  const auto run = [&](Intermediates* intermediates, Connection* attached) {
    const RunRequest request{.timeout = timeout,
                             .lists_steps = trace && (!probe || !kQemu.find()),  // else the estimate does
                             .is_timed = true,
                             .is_measured = probe && intermediates == nullptr,
                             .intermediates = intermediates};
    if (probe) return connect_probe().run(firmware.value(), workload.model, workload.calls, request);
    if (!firmware) return run_on_host(workload.model, workload.calls, request, &settings);
    return sim == "fvp" ? run_on_fvp(*firmware, workload.model, workload.calls, request)
                        : run_on_qemu(*firmware, workload.model, workload.calls, request, attached);
  };
  // A run of its own, since it cannot be timed.
  if (debug.dump_folder)
    dump_intermediates(*debug.dump_folder, workload, [&](Intermediates& tensors) { run(&tensors, nullptr); });
  std::vector<CallResult> results = run(nullptr, debugger ? &*debugger : nullptr);
  if (probe) add_estimates(results, *this, workload, settings);
  return results;
}

}  // namespace ptekit
