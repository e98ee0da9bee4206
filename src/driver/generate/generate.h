// A library for the user's own firmware.
#pragma once

#include "driver/generate/self_test.h"
#include "driver/options/budget.h"
#include "driver/options/runner.h"
#include "firmware/library.h"

namespace ptekit {

struct GenerateOptions {
  ModelOptions model;
  RunnerOptions runner;
  BudgetOptions budget;
  std::string output;
  std::string name = "model";
  std::string format = "plain";
  std::string npu_driver = "built-in";
  std::vector<std::string> sections;
  SelfTestOptions self_test;
};

struct LibraryReport {
  LibraryOptions options;
  CompiledModel model;
  Path folder;
  std::string name;
  FileSet files;
  std::string self_test_reference;  // empty without a self-test
  std::vector<RawFile> raw_files;   // of the self-test

  // Arduino's own cores cannot build it, since no cross compiler was there to precompile it.
  bool lacks_precompiled_code() const {
    return options.format == LibraryFormat::Arduino && !options.is_precompiled && !options.target.is_host();
  }
};

LibraryReport generate_model(const GenerateOptions& options, const Listener& listener);

// The runner's CMake project asks for this, with its build directory as the output.
void generate_for_runner(const GenerateOptions& options, const Listener& listener);

}  // namespace ptekit
