#include "driver/evaluate/answers.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>

#include "base/parallel.h"
#include "format/quantized_values.h"
#include "sim/host.h"
#include "sim/qemu.h"

namespace ptekit {
namespace {

constexpr size_t kNativeBatch = 8;
constexpr size_t kFirmwareBatch = 32;            // which repays starting a simulator
constexpr size_t kRoundBytes = size_t{4} << 20;  // of answers that wait for their turn

using SampleCalls = std::vector<ModelCall>;

// One thread's own copy of a model.
class ModelInstance {
 public:
  ModelInstance(const Subject& subject, std::optional<Firmware> firmware, const AnswerRequest& request)
      : subject_(subject), request_(request), firmware_(std::move(firmware)) {
    if (firmware_) workload_.model = subject.prepared.model;
  }

  // Firmware starts from the initial state, and cannot go back to it.
  std::vector<std::vector<double>> answer(const std::vector<SampleCalls>& samples) {
    std::vector<std::vector<double>> outputs;
    if (!firmware_) {
      // The model of an NPU keeps a record of each job, so it is not kept for long.
      const bool is_reused = subject_.has_state() ? request_.keeps_state : !subject_.prepared.model.npu;
      if (!host_ || !is_reused) host_.emplace(subject_.prepared.model, subject_.settings, request_.timeout);
      for (const SampleCalls& calls : samples) outputs.push_back(answer_natively(*host_, calls));
      return outputs;
    }
    workload_.calls.clear();
    for (const SampleCalls& calls : samples) std::ranges::copy(calls, std::back_inserter(workload_.calls));
    const Seconds timeout = request_.timeout * workload_.calls.size();
    // A simulation is also timed, which would take longer than these calls do.
    const std::vector<CallResult> results =
        request_.is_on_qemu ? run_on_qemu(*firmware_, workload_.model, workload_.calls, {.timeout = timeout}, nullptr)
                            : subject_.runner->simulate(workload_, subject_.settings, firmware_, timeout);
    size_t end = 0;
    for (const SampleCalls& calls : samples) {
      end += calls.size();
      outputs.push_back(judged(results.at(end - 1).outputs));
    }
    return outputs;
  }

 private:
  std::vector<double> answer_natively(HostModel& host, const SampleCalls& calls) const {
    if (!request_.keeps_state) host.reset_state();
    std::vector<Array> outputs;
    for (const ModelCall& call : calls) outputs = host.call(call);
    return judged(outputs);
  }

  std::vector<double> judged(const std::vector<Array>& outputs) const {
    return real_values(outputs.at(subject_.output), subject_.output_port().quantization);
  }

  const Subject& subject_;
  const AnswerRequest& request_;
  std::optional<Firmware> firmware_;
  Workload workload_;
  std::optional<HostModel> host_;
};

Array as_floats(const Array& integers, const Quantization& quantization, const TensorType& wanted) {
  if (integers.type.elements() != wanted.elements()) {
    bad_input("the reference takes {}, and the model {}; give one with the same inputs", to_string(wanted),
              to_string(integers.type));
  }
  Array floats{contiguous_type(wanted.dtype, wanted.shape)};
  for (const double value : real_values(integers, quantization))
    append(floats.data, element_bytes(wanted.dtype, value));
  return reordered(floats, wanted.dim_order);
}

class AnswerWorker {
 public:
  AnswerWorker(const DataSet& set, const AnswerRequest& request, const std::optional<Firmware>& firmware)
      : request_(request),
        reader_(set),
        ports_(free_inputs(request.model->entry())),
        model_(*request.model, firmware, request) {
    if (request.reference == nullptr) return;
    reference_ports_ = free_inputs(request.reference->entry());
    reference_.emplace(*request.reference, std::nullopt, request);
  }

  void fill(size_t first, std::span<Answer> answers) {
    std::vector<SampleCalls> calls(answers.size());
    std::vector<SampleCalls> reference_calls(answers.size());
    for (size_t i = 0; i < answers.size(); ++i) {
      const DataSet::Sample sample = reader_.at(first + i);
      answers[i] = {sample.name};
      for (const std::vector<TensorFile>& files : sample.calls)
        read_call(files, answers[i], calls[i], reference_calls[i]);
    }
    const auto keep = [&](std::vector<std::vector<double>> outputs, std::vector<double> Answer::* field) {
      for (size_t i = 0; i < answers.size(); ++i) answers[i].*field = std::move(outputs[i]);
    };
    const std::string& name = answers[0].name;
    concerning(answers.size() == 1 ? name : fmt::format("{} or one of the next {}", name, answers.size() - 1), [&] {
      keep(model_.answer(calls), &Answer::output);
      if (reference_) keep(reference_->answer(reference_calls), &Answer::reference);
    });
  }

 private:
  void read_call(const std::vector<TensorFile>& files, Answer& answer, SampleCalls& calls, SampleCalls& for_reference) {
    std::vector<Array> inputs;
    std::vector<Array> reference_inputs;
    for (size_t i = 0; i < ports_.size(); ++i) {
      ModelInput input = read_input(files[i], ports_[i].type, ports_[i].quantization, request_.preprocessing);
      answer.real_inputs += input.clipped ? input.array.type.elements() : 0;
      answer.clipped_inputs += input.clipped.value_or(0);
      if (!input.doubt.empty()) answer.doubt = files[i].name + ": " + input.doubt;
      if (reference_) reference_inputs.push_back(reference_input(i, files[i], input));
      inputs.push_back(std::move(input.array));
    }
    calls.push_back(call_with(request_.model->prepared.model, std::move(inputs)));
    if (reference_) for_reference.push_back(call_with(request_.reference->prepared.model, std::move(reference_inputs)));
  }

  // A float model gets what the model's own integers stand for.
  Array reference_input(size_t index, const TensorFile& file, const ModelInput& input) const {
    const Port& port = reference_ports_.at(index);
    const std::optional<Quantization>& meaning = ports_[index].quantization;
    if (meaning && !input.clipped && !is_float(input.array.type.dtype) && is_float(port.type.dtype)) {
      return as_floats(input.array, *meaning, port.type);
    }
    return concerning("for the reference",
                      [&] { return read_input(file, port.type, port.quantization, request_.preprocessing).array; });
  }

  const AnswerRequest& request_;
  DataSet::Reader reader_;
  std::vector<Port> ports_;
  std::vector<Port> reference_ports_;
  ModelInstance model_;
  std::optional<ModelInstance> reference_;
};

size_t batch_size(const AnswerRequest& request, size_t samples) {
  if (request.model->settings.target.is_host()) return kNativeBatch;
  if (request.model->has_state()) return request.keeps_state ? samples : 1;
  return std::min(kFirmwareBatch, divide_up(samples, request.threads));
}

}  // namespace

void for_each_answer(const DataSet& set, const AnswerRequest& request,
                     const std::function<void(size_t, const Answer&)>& take) {
  const Subject& model = *request.model;
  const bool has_state = model.has_state() || (request.reference != nullptr && request.reference->has_state());
  const size_t batch = batch_size(request, set.size());
  const size_t threads = has_state && request.keeps_state ? 1 : std::min(request.threads, divide_up(set.size(), batch));
  const size_t answer_bytes = 1024 + 2 * sizeof(double) * model.output_port().type.elements();
  const size_t round = round_up(kRoundBytes / answer_bytes + 1, batch * threads);

  std::optional<Firmware> firmware;
  if (!model.settings.target.is_host()) firmware = model.runner->build(model.prepared, model.settings);
  std::deque<AnswerWorker> workers;
  while (workers.size() < threads) workers.emplace_back(set, request, firmware);

  std::mutex telling;
  size_t done = 0;
  request.progress(done, set.size());
  for (size_t first = 0; first < set.size(); first += round) {
    std::vector<Answer> answers(std::min(round, set.size() - first));
    std::atomic<size_t> next = 0;
    for_each_in_parallel(threads, threads, [&](size_t thread) {
      for (size_t at = next.fetch_add(batch); at < answers.size(); at = next.fetch_add(batch)) {
        const size_t count = std::min(batch, answers.size() - at);
        try {
          workers[thread].fill(first + at, std::span(answers).subspan(at, count));
        } catch (...) {
          next = answers.size();
          throw;
        }
        const std::scoped_lock lock(telling);
        request.progress(done += count, set.size());
      }
    });
    for (size_t i = 0; i < answers.size(); ++i) take(first + i, answers[i]);
  }
}

}  // namespace ptekit
