#include "graph/program.h"

#include "base/error.h"
#include "base/text.h"

namespace ptekit {

const Method& find_method(const Program& program, std::string_view name) {
  std::vector<std::string> names;
  for (const Method& method : program.methods) {
    if (method.name == (name.empty() ? "forward" : name)) return method;
    names.push_back(printable(method.name));
  }
  if (names.empty()) bad_input("the file holds no method");
  if (!name.empty()) bad_input("there is no method '{}'; give --method one of: {}", printable(name), join(names));
  if (names.size() > 1) bad_input("there is no method 'forward'; give --method one of: {}", join(names));
  return program.methods.front();
}

}  // namespace ptekit
