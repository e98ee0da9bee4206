#include "base/text.h"
#include "cli/subcommands.h"
#include "format/model_file.h"
#include "report/value_text.h"

namespace ptekit {

Action define_inspect(Command& command) {
  auto words = std::make_shared<std::vector<std::string>>();
  command.positional("MODEL", *words, "dump MODEL").required();
  return [words](const Invocation&) {
    for (const Method& method : read_program(Path(words->back())).methods) {
      const std::vector<CallSides> calls = split_calls(method);
      const ValueText text(method, calls);
      fmt::print("method {}: inputs {}; outputs {}\n", printable(method.name), join(method.inputs),
                 join(method.outputs));
      for (size_t id = 0; id < method.values.size(); ++id) {
        const Tensor* tensor = tensor_at(method, id);
        if (tensor != nullptr)
          fmt::print("  %{} {}{}\n", id, type_with_order(tensor->type), tensor->data ? " constant" : "");
      }
      for (size_t i = 0; i < calls.size(); ++i) {
        std::vector<std::string> arguments;
        for (const ValueId id : calls[i].arguments) arguments.push_back(text(id));
        const auto* call = std::get_if<KernelCall>(&method.instructions[i]);
        constexpr const char* kKinds[] = {"", "delegate", "move", "jump_if_false", "free"};
        fmt::print("  {}: %{} = {}({})\n", i, join(calls[i].results, ", %"),
                   call ? printable(method.operators[call->op].full_name()) : kKinds[method.instructions[i].index()],
                   join(arguments));
      }
    }
    return ExitCode::Ok;
  };
}

}  // namespace ptekit
