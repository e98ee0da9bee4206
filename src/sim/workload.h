// Turns what the user asks for into entry points to compile and calls to make.
//
// The shapes of the inputs decide the entry points, and the compiled entry points decide the inputs' types, so the
// model is compiled in between.
#pragma once

#include "analyse/hazards.h"
#include "firmware/cases.h"
#include "format/tensor_file.h"

namespace ptekit {

enum class Purpose {
  Run,       // one method, or those that a bundle tests
  Evaluate,  // one method, whose calls come later
  Build,     // every method, unless one is named
  Check,     // as Build, but what validate() finds is listed, and not refused
  Generate,  // as Build, but a dynamic shape must be given, and a bundle's cases are left out
};

struct WorkloadRequest {
  Purpose purpose = Purpose::Run;
  CompileOptions options;  // its entries are filled in
  std::string method;
  std::vector<std::string> input_shapes;  // each "1,3,8,8", or "1,8:1,4" for two inputs
  std::vector<TensorFile> input_files;
  std::vector<TensorFile> expected_files;
  Preprocessing preprocessing;
  bool zero_state = false;     // the user vouches that state with no initial value starts as zero
  ToleranceRequest tolerance;  // for a bundle's cases
};

enum class InputSource { Files, Bundle, Ones };

// A compiled model, and the calls to make of it.
struct Workload {
  CompiledModel model;
  std::vector<ModelCall> cases;  // of a bundle
  std::vector<ModelCall> calls;  // that a run makes
  InputSource source = InputSource::Files;
  std::vector<Finding> findings;   // of validate(), and doubts about the files
  std::vector<RawFile> raw_files;  // among those of the calls
};

Workload compile_workload(const Program& program, const WorkloadRequest& request);

// The inputs that take a sample's tensors: all but those that the export fixed.
std::vector<Port> free_inputs(const CompiledEntry& entry);

// A call of the first entry point, with these for its free inputs.
ModelCall call_with(const CompiledModel& model, std::vector<Array> inputs);

// The port's fixed value, else all ones.
Array default_input(const Port& port);

}  // namespace ptekit
