#include "sim/workload.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "format/pieces.h"
#include "sim/shapes.h"
#include "sim/validate.h"

namespace ptekit {
namespace {

// A call whose tensors are still in their files. An input without one takes its default.
struct CallFiles {
  uint32_t entry = 0;
  std::vector<std::optional<TensorFile>> inputs;
};

void check_fixed_value(const Port& port, const Array& input) {
  if (!port.fixed_value || input.data == *port.fixed_value) return;
  const auto first = [&](ByteSpan data) { return element_at(port.type.dtype, data, 0); };
  bad_input("the export fixed this input at {}, so the model would be wrong for {}; export it with that value",
            first(*port.fixed_value), first(input.data));
}

std::vector<Array> fit_case_tensors(std::string_view side, const std::vector<Array>& arrays,
                                    const std::vector<Port>& ports) {
  if (arrays.size() != ports.size()) bad_input("it has {} {}s, and the method {}", arrays.size(), side, ports.size());
  std::vector<Array> fitted;
  for (size_t i = 0; i < ports.size(); ++i) {
    const TensorType& type = ports[i].type;
    if (arrays[i].type.shape.empty() && type.shape.empty() && arrays[i].type.dtype != type.dtype) {
      fitted.push_back({type, element_bytes(type.dtype, element_at(arrays[i].type.dtype, arrays[i].data, 0))});
    } else if (arrays[i].type.dtype == type.dtype && arrays[i].type.shape == type.shape) {
      fitted.push_back(reordered(arrays[i], type.dim_order));
    } else {
      bad_input("{} {} is {}, and the method's is {}", side, i, to_string(arrays[i].type), to_string(type));
    }
    check_fixed_value(ports[i], fitted.back());
  }
  return fitted;
}

// Where the arrays of one call are named as the model's tensors are, the names decide, and not the order.
std::vector<TensorFile> in_port_order(std::vector<TensorFile> files, const Method& method,
                                      const std::vector<ValueId>& ports) {
  for (size_t first = 0; !ports.empty() && first + ports.size() <= files.size(); first += ports.size()) {
    std::vector<TensorFile> call(files.begin() + static_cast<ptrdiff_t>(first),
                                 files.begin() + static_cast<ptrdiff_t>(first + ports.size()));
    size_t matched = 0;
    for (; matched < ports.size(); ++matched) {
      const auto* tensor = std::get_if<Tensor>(&method.values[ports[matched]]);
      const auto rest = std::span(call).subspan(matched);
      const auto named = std::ranges::find_if(rest, [&](const TensorFile& file) {
        return tensor != nullptr && !file.key.empty() && (file.key == tensor->name || file.key == tensor->key);
      });
      if (named == rest.end()) break;
      std::swap(*named, rest.front());
    }
    if (matched == ports.size()) std::ranges::move(call, files.begin() + static_cast<ptrdiff_t>(first));
  }
  return files;
}

// Beyond this share of an input's values, clipping is no longer the odd outlier.
constexpr double kNotableClipping = 0.05;

class WorkloadBuilder {
 public:
  WorkloadBuilder(const Program& program, const WorkloadRequest& request)
      : program_(program), request_(request), options_(request.options) {}

  Workload build() {
    const bool gives_tensors = !request_.input_files.empty() || !request_.expected_files.empty();
    if (request_.purpose == Purpose::Evaluate) {
      const Method& method = find_method(program_, request_.method);
      if (request_.input_shapes.size() > 1) bad_input("samples have one shape; give --input-shape once");
      entry_for(method, requested_shapes(method)[0]);
      return {.model = compile(program_, options_)};
    }
    if (request_.purpose != Purpose::Run) {
      request_library_entries();
    } else if (gives_tensors || suites().empty()) {
      request_calls(find_method(program_, request_.method));
    } else if (options_.int8_io) {
      bad_input("the bundle's cases are not for --io int8; give --input, or leave out --io");
    }
    if (request_.purpose != Purpose::Generate && !options_.int8_io) request_cases();

    Workload workload{.model = compile(program_, options_)};
    for (const auto& [entry, test] : cases_) {
      concerning(fmt::format("test case {}", workload.cases.size()), [&, &entry = entry, &test = test] {
        const CompiledEntry& ports = workload.model.entries[entry];
        workload.cases.push_back({entry, fit_case_tensors("input", test->inputs, ports.inputs),
                                  fit_case_tensors("output", test->expected, ports.outputs)});
      });
    }
    if (request_.input_files.empty()) workload.source = files_.empty() ? InputSource::Bundle : InputSource::Ones;
    workload.calls = workload.source == InputSource::Bundle ? workload.cases : read_calls(workload.model);
    workload.raw_files = list_raw_files(workload.calls);
    workload.findings = doubts_;
    return workload;
  }

 private:
  // Only the first of a kind, since a folder would repeat it for every file.
  void doubt(const std::string& kind, const TensorFile& file, const std::string& message) {
    if (message.empty() || std::ranges::count(doubts_, kind, &Finding::kind) > 0) return;
    doubts_.push_back({Severity::Warning, kind, file.name + ": " + message});
  }

  // A file for each tensor of each call.
  std::vector<TensorFile> cut(const std::vector<TensorFile>& files, const std::vector<std::optional<Shape>>& shapes) {
    if (shapes.empty() || files.size() % shapes.size() != 0) return files;
    const CallsInFiles calls(files, shapes);
    for (const Pieces& file : calls.files()) doubt("partial_call", file.file(), file.remark());
    std::vector<TensorFile> pieces;
    for (size_t k = 0; k < calls.size(); ++k) std::ranges::move(calls.at(k), std::back_inserter(pieces));
    return pieces;
  }

  // An array gives a dynamic input its shape, and so stays whole.
  void cut_inputs(const Method& method, const std::vector<size_t>& inputs, const InputShapes& wanted) {
    std::vector<std::optional<Shape>> shapes;
    for (const size_t input : inputs) {
      const bool states_shape = request_.input_files[shapes.size()].kind == TensorFile::Kind::Npy;
      const bool is_tensor = std::holds_alternative<Tensor>(method.values[method.inputs[input]]);
      const bool stays_whole = !is_tensor || (states_shape && is_dynamic_input(method, input));
      shapes.push_back(stays_whole ? std::nullopt : std::optional(wanted[input]));
    }
    request_.input_files = cut(request_.input_files, shapes);
  }

  uint32_t entry_for(const Method& method, InputShapes shapes) {
    check_captured_shapes(program_, method, shapes);
    if (shapes == declared_shapes(method)) shapes.clear();
    std::vector<EntryRequest>& entries = options_.entries;
    const auto same = std::ranges::find_if(entries, [&](const EntryRequest& entry) {
      return entry.method == method.name && entry.input_shapes == shapes;
    });
    if (same != entries.end()) return same - entries.begin();
    entries.push_back({method.name, shapes});
    return entries.size() - 1;
  }

  std::vector<InputShapes> requested_shapes(const Method& method) const {
    std::vector<InputShapes> sets;
    sets.reserve(request_.input_shapes.size());
    for (const std::string& text : request_.input_shapes) sets.push_back(parse_input_shapes(method, text));
    if (!sets.empty()) return sets;
    for (size_t i = 0; i < method.inputs.size() && request_.purpose == Purpose::Generate; ++i) {
      if (!is_dynamic_input(method, i)) continue;
      bad_input("input {} of {} has a dynamic shape, up to {}; give each shape that you need with --input-shape", i,
                printable(method.name), to_string(declared_shapes(method)[i]));
    }
    return {declared_shapes(method)};
  }

  std::vector<const TestSuite*> suites() const {
    std::vector<const TestSuite*> chosen;
    for (const TestSuite& suite : program_.test_suites) {
      if (!suite.cases.empty() && (request_.method.empty() || suite.method == request_.method))
        chosen.push_back(&suite);
    }
    return chosen;
  }

  void request_library_entries() {
    const bool just_one = !request_.method.empty() || !request_.input_shapes.empty() || program_.methods.empty();
    for (const Method& method : just_one ? std::span(&find_method(program_, request_.method), 1) : program_.methods) {
      if (method.is_subgraph && !just_one) continue;
      for (const InputShapes& shapes : requested_shapes(method)) entry_for(method, shapes);
    }
  }

  void request_cases() {
    for (const TestSuite* suite : suites()) {
      const Method& method = find_method(program_, suite->method);
      for (const TestCase& test : suite->cases) {
        InputShapes shapes = declared_shapes(method);
        for (size_t i = 0; i < std::min(shapes.size(), test.inputs.size()); ++i) {
          if (!is_dynamic_input(method, i)) continue;
          shapes[i] = test.inputs[i].type.shape;
          concerning(fmt::format("test case {}", cases_.size()), [&] { check_input_shape(method, i, shapes[i]); });
        }
        cases_.emplace_back(entry_for(method, shapes), &test);
      }
    }
  }

  // The inputs that the files are for: all, or else the tensors alone.
  std::vector<size_t> inputs_with_files(const Method& method) const {
    const size_t given = request_.input_files.size();
    std::vector<size_t> all;
    std::vector<size_t> tensors;
    for (size_t i = 0; i < method.inputs.size(); ++i) {
      all.push_back(i);
      if (std::holds_alternative<Tensor>(method.values[method.inputs[i]])) tensors.push_back(i);
    }
    if (!all.empty() && given % all.size() == 0) return all;
    if (!tensors.empty() && given % tensors.size() == 0) return tensors;
    bad_input("{} takes {} input(s), and --input gives {} tensor(s); give one for each input of each call",
              printable(method.name), all.size(), given);
  }

  void request_calls(const Method& method) {
    request_.input_files = in_port_order(std::move(request_.input_files), method, method.inputs);
    request_.expected_files = in_port_order(std::move(request_.expected_files), method, method.outputs);
    const std::vector<InputShapes> sets = requested_shapes(method);
    const std::vector<std::optional<TensorFile>> no_files(method.inputs.size());
    if (request_.input_files.empty()) {
      // Without inputs, the expected outputs tell how many calls are wanted.
      const size_t calls =
          std::max(sets.size(), request_.expected_files.size() / std::max<size_t>(method.outputs.size(), 1));
      for (size_t k = 0; k < calls; ++k) files_.push_back({entry_for(method, sets[k % sets.size()]), no_files});
      return;
    }
    const std::vector<size_t> inputs = inputs_with_files(method);
    if (sets.size() == 1) cut_inputs(method, inputs, sets[0]);
    for (auto file = request_.input_files.begin(); file != request_.input_files.end();) {
      CallFiles call{.inputs = no_files};
      InputShapes shapes = sets[files_.size() % sets.size()];
      for (const size_t input : inputs) {
        call.inputs[input] = *file;
        shapes[input] = shape_in_file(method, input, *file++).value_or(shapes[input]);
      }
      call.entry = entry_for(method, shapes);
      files_.push_back(call);
    }
  }

  Array input_from(const Port& port, size_t index, const std::optional<TensorFile>& file) {
    if (!file && !port.fixed_value && !request_.input_files.empty()) {
      bad_input("input {} has no file; give an --input for each input of each call, numbers too", index);
    }
    if (!file) return default_input(port);
    const ModelInput input = read_input(*file, port.type, port.quantization, request_.preprocessing);
    concerning(file->name, [&] { check_fixed_value(port, input.array); });
    doubt("doubtful_input", *file, input.doubt);
    const double clipped = static_cast<double>(input.clipped.value_or(0)) / static_cast<double>(port.type.elements());
    if (clipped > kNotableClipping) {
      doubt(
          "clipped_input", *file,
          fmt::format("{:.0f}% of its values lie outside the range of the quantised input, and are clipped; scale them "
                      "as in the calibration",
                      100 * clipped));
    }
    return input.array;
  }

  std::vector<TensorFile> cut_expected(const CompiledModel& model) {
    const uint32_t entry = files_.at(0).entry;
    const bool is_uniform = std::ranges::count(files_, entry, &CallFiles::entry) == std::ssize(files_);
    std::vector<std::optional<Shape>> shapes;
    for (const Port& port : model.entries[entry].outputs) shapes.emplace_back(port.type.shape);
    const bool has_one_each = request_.expected_files.size() == files_.size() * shapes.size();
    return is_uniform && !has_one_each ? cut(request_.expected_files, shapes) : request_.expected_files;
  }

  std::vector<ModelCall> read_calls(const CompiledModel& model) {
    std::vector<ModelCall> calls;
    request_.expected_files = cut_expected(model);
    const std::vector<TensorFile>& expected = request_.expected_files;
    for (const CallFiles& files : files_) {
      const CompiledEntry& entry = model.entries[files.entry];
      const size_t outputs = entry.outputs.size();
      if (!expected.empty() && expected.size() != outputs * files_.size()) {
        bad_input(
            "{} call(s) give {} output(s), and --expect gives {} tensor(s); give one for each output of each call",
            files_.size(), outputs * files_.size(), expected.size());
      }
      ModelCall call{files.entry};
      for (size_t i = 0; i < entry.inputs.size(); ++i)
        call.inputs.push_back(input_from(entry.inputs[i], i, files.inputs.at(i)));
      for (size_t i = 0; i < outputs && !expected.empty(); ++i) {
        call.expected.push_back(read_tensor(expected[calls.size() * outputs + i], entry.outputs[i].type));
      }
      calls.push_back(std::move(call));
    }
    return calls;
  }

  std::vector<RawFile> list_raw_files(const std::vector<ModelCall>& calls) const {
    std::vector<RawFile> raw;
    const auto add = [&](const TensorFile& file, const Array& tensor) {
      const RawFile read{file.name, tensor.type};
      if (file.kind == TensorFile::Kind::Raw && std::ranges::count(raw, read) == 0) raw.push_back(read);
    };
    auto expected = request_.expected_files.begin();
    for (size_t k = 0; k < files_.size(); ++k) {
      for (size_t i = 0; i < calls[k].inputs.size(); ++i) {
        if (const std::optional<TensorFile>& file = files_[k].inputs[i]) add(*file, calls[k].inputs[i]);
      }
      for (const Array& tensor : calls[k].expected) add(*expected++, tensor);
    }
    return raw;
  }

  const Program& program_;
  WorkloadRequest request_;
  CompileOptions options_;
  std::vector<CallFiles> files_;
  std::vector<Finding> doubts_;
  std::vector<std::pair<uint32_t, const TestCase*>> cases_;
};

}  // namespace

Workload compile_workload(const Program& program, const WorkloadRequest& request) {
  Workload workload = WorkloadBuilder(program, request).build();
  // An evaluation is a run, and is spared as much.
  const std::vector<Finding> findings =
      request.purpose == Purpose::Evaluate
          ? validate(program, {.purpose = Purpose::Run, .zero_state = request.zero_state}, workload.model)
          : validate(program, request, workload.model);
  workload.findings.insert(workload.findings.begin(), findings.begin(), findings.end());
  if (request.purpose != Purpose::Check) refuse_errors(workload.findings);
  return workload;
}

std::vector<Port> free_inputs(const CompiledEntry& entry) {
  std::vector<Port> ports = entry.inputs;
  std::erase_if(ports, [](const Port& port) { return port.fixed_value.has_value(); });
  return ports;
}

ModelCall call_with(const CompiledModel& model, std::vector<Array> inputs) {
  ModelCall call;
  size_t next = 0;
  for (const Port& port : model.entries.at(0).inputs) {
    call.inputs.push_back(port.fixed_value ? default_input(port) : std::move(inputs.at(next++)));
  }
  return call;
}

Array default_input(const Port& port) {
  if (port.fixed_value) return {port.type, *port.fixed_value};
  const Bytes one = element_bytes(port.type.dtype, 1);
  Array ones{port.type, Bytes(port.type.bytes())};
  for (size_t at = 0; at < ones.data.size(); ++at) ones.data[at] = one[at % one.size()];
  return ones;
}

}  // namespace ptekit
