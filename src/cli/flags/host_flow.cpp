#include "cli/flags/host_flow.h"

#include <cstdio>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "target/host_flow.h"

namespace ptekit {
namespace {

using OptionNames = std::set<std::string_view>;

// Any other option is refused, so that none is ever silently ignored.
const OptionNames kHostFlowExportOptions = {"MODEL",
                                            "--json",
                                            "--target",
                                            "--build-root",
                                            "--float",
                                            "--calibration",
                                            "--example-input",
                                            "--cases",
                                            "--python",
                                            "--setup",
                                            "--force-export",
                                            "--export-log",
                                            "--bundle",
                                            "--save-export",
                                            "--max-error",
                                            "--output",
                                            "--calibrate-on-example",
                                            "--zero-state",
                                            "--mean",
                                            "--std",
                                            "--resize",
                                            "--crop"};
const OptionNames kVgfRunOptions = {"--input",     "--expect",  "--real-values", "--timeout",     "--atol",
                                    "--rtol",      "--method",  "--data",        "--input-shape", "--io",
                                    "--build-dir", "--dump-ir", "--disable-pass"};
// Jobs written for run.sh give these whatever the target.
const OptionNames kHostFlowIdleOptions = {"--toolchain",   "--build-type", "--select-ops", "--system-config",
                                          "--memory-mode", "--config",     "--optimize"};

}  // namespace

void check_host_flow_options(const Syntax& syntax, const std::string& target) {
  for (const Argument& argument : syntax.arguments) {
    const std::string& name = argument.name;
    if (argument.given.empty() || kHostFlowExportOptions.contains(name)) continue;
    if (kHostFlowIdleOptions.contains(name)) {
      fmt::print(stderr, "ptekit: note: {} has no meaning here: {} has no firmware\n", name, printable(target));
    } else if (name == "--no-delegate") {
      bad_input("--no-delegate cannot apply: {} is nothing but a delegate; use --target host instead",
                printable(target));
    } else if (is_tosa_target(target)) {
      bad_input("{} cannot apply: the target {} is only exported; leave it out, or run with --target vgf", name,
                printable(target));
    } else if (!kVgfRunOptions.contains(name)) {
      bad_input("{} cannot apply: VGF runs on a Vulkan host and has no firmware; leave it out", name);
    }
  }
}

}  // namespace ptekit
