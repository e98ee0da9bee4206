// ptekit size MODEL
#include "cli/subcommands.h"
#include "report/size_view.h"

namespace ptekit {

Action define_size(Command& command) {
  struct Arguments {
    std::string model;
    bool all = false;
  };
  auto given = std::make_shared<Arguments>();
  command.positional("MODEL", given->model, "A .pte, .bpte or .ptd file").required();
  command.flag("--all", given->all, "List everything, not only the largest");
  return [given](const Invocation& invocation) {
    const ModelFile file = read_model_file(Path(given->model));
    const FileSize size = measure_file(file);
    fmt::print("{}", invocation.json ? size_json(given->model, size)
                                     : size_text(given->model, size, given->all, Style::for_standard_output()));
    return ExitCode::Ok;
  };
}

}  // namespace ptekit
