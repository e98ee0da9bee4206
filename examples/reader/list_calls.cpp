// Uses ptekit's reader as a library: prints each operator call of a .pte with the type of its result.
#include <iostream>

#include "base/error.h"
#include "base/text.h"
#include "format/model_file.h"

namespace {

void list_calls(const ptekit::Method& method) {
  std::cout << ptekit::printable(method.name) << '\n';
  for (const ptekit::Instruction& instruction : method.instructions) {
    const auto* call = std::get_if<ptekit::KernelCall>(&instruction);
    if (call == nullptr || call->args.empty()) continue;
    std::cout << "  " << ptekit::printable(method.operators[call->op].full_name());
    const auto* result = std::get_if<ptekit::Tensor>(&method.values[call->args.back()]);
    std::cout << (result == nullptr ? "" : " -> " + to_string(result->type)) << '\n';
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) ptekit::bad_input("usage: list_calls MODEL");
  const ptekit::Program program = ptekit::read_program(ptekit::Path(argv[1]));
  for (const ptekit::Method& method : program.methods) list_calls(method);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
