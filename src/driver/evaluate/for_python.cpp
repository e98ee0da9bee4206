#include "driver/evaluate/for_python.h"

#include <cstdio>

#include "driver/json.h"
#include "sim/host.h"

namespace ptekit {
namespace {

struct PipeMessage {
  int64_t code = 0;
  Bytes bytes;
};

std::optional<PipeMessage> receive_message() {
  std::array<int64_t, 2> head{};
  if (std::fread(head.data(), sizeof head, 1, stdin) != 1 || head[1] < 0) return std::nullopt;
  PipeMessage message{head[0], Bytes(head[1])};
  if (head[1] > 0 && std::fread(message.bytes.data(), head[1], 1, stdin) != 1) return std::nullopt;
  return message;
}

void send_message(int64_t code, ByteSpan bytes) {
  const std::vector<int64_t> head = {code, std::ssize(bytes)};
  fmt::print("{}{}", text_of(bytes_of(head)), text_of(bytes));
  if (std::fflush(stdout) != 0) fail(ExitCode::ToolFailed, "the caller has gone");
}

Json served_port_json(const Port& port) {
  Json json = to_json(port.type);
  json["name"] = port.name;
  json["quantization"] = to_json(port.quantization);
  return json;
}

PipeMessage answer_request(const Subject& subject, HostModel& model, const std::vector<TensorFile>& files) {
  const std::vector<Port> ports = free_inputs(subject.entry());
  if (files.size() != ports.size()) bad_input("the model takes {} input(s), not {}", ports.size(), files.size());
  std::vector<std::optional<Shape>> shapes;
  shapes.reserve(ports.size());
  for (const Port& port : ports) shapes.emplace_back(port.type.shape);
  const CallsInFiles calls(files, shapes);
  PipeMessage reply{static_cast<int64_t>(calls.size())};
  for (size_t k = 0; k < calls.size(); ++k) {
    std::vector<Array> inputs;
    for (const TensorFile& piece : calls.at(k)) {
      const Port& port = ports[inputs.size()];
      inputs.push_back(read_input(piece, port.type, port.quantization, {}).array);
    }
    for (const Array& output : model.call(call_with(subject.prepared.model, std::move(inputs)))) {
      append(reply.bytes, reordered(output, contiguous_order(output.type.shape.size())).data);
    }
  }
  return reply;
}

void serve_until_end(const Subject& subject, HostModel& model) {
  while (const std::optional<PipeMessage> request = receive_message()) {
    std::vector<TensorFile> files;
    while (std::ssize(files) < request->code) {
      std::optional<PipeMessage> input = receive_message();
      if (!input) return;
      files.push_back(
          {fmt::format("input {}", files.size()), TensorFile::Kind::Npy, own_bytes(std::move(input->bytes))});
    }
    try {
      if (files.empty()) model.reset_state();
      const PipeMessage reply = files.empty() ? PipeMessage() : answer_request(subject, model, files);
      send_message(reply.code, reply.bytes);
    } catch (const Error& error) {
      send_message(-static_cast<int64_t>(error.code()), bytes_of(error.what()));
    }
  }
}

}  // namespace

void serve_calls(const EvaluateOptions& options, const Listener& listener) try {
  const Subject subject = options.prepare({listener.exported, [](const Finding&) {}});
  HostModel model(subject.prepared.model, subject.settings, options.time_limit());
  const Json description = {
      {"inputs", json_list(free_inputs(subject.entry()), served_port_json)},
      {"outputs", json_list(subject.entry().outputs, served_port_json)},
      {"warnings", json_list(subject.prepared.findings, [](const Finding& finding) { return finding.message; })}};
  send_message(0, bytes_of(to_text(description)));
  serve_until_end(subject, model);
} catch (const Error& error) {
  send_message(-static_cast<int64_t>(error.code()), bytes_of(error.what()));
}

void convert_samples(const EvaluateOptions& options, const std::string& example, const Path& folder) {
  constexpr size_t kMostSamples = 1000;  // as in python/ptekit_export/samples.py
  std::vector<TensorType> types;
  DataSetRequest request{options.samples};
  for (const TensorFile& file : open_tensor_files({example})) {
    request.shapes.push_back(types.emplace_back(open_npy(file.content).type).shape);
  }
  const DataSet set(request);
  const Preprocessing preprocessing = options.model.exporting.preprocessing.parse();
  const size_t kept = std::min(set.size(), kMostSamples);
  DataSet::Reader reader(set);
  for (size_t i = 0; i < types.size(); ++i) {
    Shape shape = types[i].shape;
    shape.insert(shape.begin(), static_cast<int64_t>(kept));
    Array stack{contiguous_type(types[i].dtype, shape)};
    for (size_t k = 0; k < kept; ++k) {
      const TensorFile piece = reader.at(k * set.size() / kept).calls[0][i];
      append(stack.data,
             read_input(piece, contiguous_type(types[i].dtype, types[i].shape), {}, preprocessing).array.data);
    }
    write_file(folder / fmt::format("{}.npy", i), encode_npy(stack));
  }
}

}  // namespace ptekit
