// ptekit targets: the cores and the boards.
#include "cli/subcommands.h"
#include "report/firmware_reports.h"

namespace ptekit {

Action define_targets(Command& /*command*/) {
  return [](const Invocation& invocation) {
    std::vector<Board> boards;
    for (const std::string& name : shipped_board_names()) boards.push_back(load_board(name));
    fmt::print("{}", invocation.json ? targets_report_json(boards)
                                     : targets_report_text(boards, Style::for_standard_output()));
    return ExitCode::Ok;
  };
}

}  // namespace ptekit
