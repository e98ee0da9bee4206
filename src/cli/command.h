// What a subcommand is written against. It keeps CLI11, which is slow to compile, in one source file.
//
// A subcommand is a function that declares its arguments and returns the action that uses them:
//
//   Action define_size(Command& command) {
//     auto model = std::make_shared<std::string>();
//     command.positional("MODEL", *model, "The .pte file");
//     return [model](const Invocation& invocation) { ...; return ExitCode::Ok; };
//   }
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace ptekit {

// What every subcommand is told.
struct Invocation {
  bool json = false;  // print one JSON object, and nothing else, on standard output
};

// An Error that it throws is printed, as JSON too where that is asked for, and gives the exit code.
using Action = std::function<ExitCode(const Invocation&)>;

class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}

  Option& required();
  Option& one_of(const std::vector<std::string>& choices);
  Option& value_name(const std::string& name);  // as the help shows it
  Option& hidden();

 private:
  CLI::Option* option_;
};

class Command {
 public:
  explicit Command(CLI::App& app) : app_(&app) {}

  Option positional(const std::string& name, std::string& value, const std::string& help);
  Option positional(const std::string& name, std::vector<std::string>& values, const std::string& help);
  Option flag(const std::string& name, bool& value, const std::string& help);
  Option option(const std::string& name, std::string& value, const std::string& help);
  Option option(const std::string& name, std::optional<double>& value, const std::string& help);

  // One value each time that the option is given.
  Option option(const std::string& name, std::vector<std::string>& values, const std::string& help);

 private:
  CLI::App* app_;
};

struct Subcommand {
  const char* name;
  const char* summary;
  Action (*define)(Command&);
};

// Parses the arguments, without the program's name, and runs the subcommand that they choose.
ExitCode run_command_line(const std::vector<Subcommand>& subcommands, const std::vector<std::string>& arguments);

}  // namespace ptekit
