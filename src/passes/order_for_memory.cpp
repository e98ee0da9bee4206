// Runs independent branches in the order that keeps the fewest bytes live, where that is clearly fewer than in the
// model's own order.
//
// The nodes of one operator stay together, and nothing moves past state, control flow or a delegate. A beam search
// goes through the sets of operators that can have run, so small forks are searched in full.
#include <algorithm>
#include <bit>
#include <map>
#include <tuple>
#include <unordered_map>

#include "ir/views.h"
#include "passes/passes.h"

namespace ptekit {
namespace {

constexpr size_t kWindow = 64;  // an operator moves ahead of fewer than so many others
constexpr size_t kMostOrders = 128;
constexpr size_t kOrdersInAll = 100'000;

struct OperatorNodes {
  std::vector<ir::Node*> nodes;
  std::vector<size_t> needs;   // the operators that must run before
  std::vector<size_t> inputs;  // tensors
  int64_t result_bytes = 0;    // that outlast it
  int64_t own_bytes = 0;       // of the largest tensor that does not
  bool is_barrier = false;
};

struct LiveTensor {
  int64_t bytes = 0;
  std::vector<size_t> readers;
};

// The operators before `first` have run, and those after it that have a bit.
struct PartialOrder {
  size_t first = 0;
  uint64_t later = 0;
  int64_t live = 0;
  int64_t peak = 0;
  size_t move = SIZE_MAX;  // the last that led here

  bool has_run(size_t op) const { return op < first || (op - first < kWindow && (later >> (op - first) & 1) != 0); }
};

bool pins_order(const ir::Node& node) {
  return !node.blocks.empty() || state_written_by(node) != nullptr || node.as<ir::ReadState>() != nullptr ||
         node.as<ir::NpuJob>() != nullptr || node.as<ir::HostCall>() != nullptr || node.as<ir::Yield>() != nullptr;
}

bool is_in_arena(const ir::Node& node) {
  return !node.is_constant && node.as<ir::View>() == nullptr && node.as<ir::Reshape>() == nullptr &&
         node.as<ir::ReadState>() == nullptr;
}

class OrderSearch {
 public:
  explicit OrderSearch(ir::Block& body) {
    for (ir::Node& node : body) {
      if (operators_.empty() || operators_.back().nodes.back()->origin != node.origin) operators_.emplace_back();
      operators_.back().nodes.push_back(&node);
      operators_.back().is_barrier |= pins_order(node);
      operator_of_[&node] = operators_.size() - 1;
      note_inputs(node);
    }
    for (const auto& [value, tensor] : tensor_of_) {
      OperatorNodes& maker = operators_[operator_of_.at(value.first)];
      (value.first->as<ir::Input>() != nullptr ? input_bytes_ : maker.result_bytes) += tensors_[tensor].bytes;
    }
  }

  // The nodes in a better order, or none.
  std::vector<ir::Node*> find() {
    PartialOrder given{.live = input_bytes_};
    for (size_t op = 0; op < operators_.size(); ++op) given = after(given, op);
    const size_t widest = std::clamp<size_t>(kOrdersInAll / operators_.size(), 1, kMostOrders);
    std::vector<PartialOrder> beam = {{.live = input_bytes_}};
    for (size_t done = 0; done < operators_.size(); ++done) {
      std::vector<PartialOrder> next;
      for (const PartialOrder& order : beam) extend(order, next);
      std::ranges::stable_sort(
          next, {}, [](const PartialOrder& order) { return std::tuple(order.first, order.later, order.peak); });
      const auto set_of = [](const PartialOrder& order) { return std::pair(order.first, order.later); };
      next.erase(std::ranges::unique(next, {}, set_of).begin(), next.end());
      std::ranges::stable_sort(next, {}, [](const PartialOrder& order) { return std::pair(order.peak, order.live); });
      next.resize(std::min(next.size(), widest));
      if (next.front().peak >= given.peak - given.peak / 32) return {};
      beam = std::move(next);
    }
    std::vector<ir::Node*> nodes;
    for (size_t move = beam.front().move; move != SIZE_MAX; move = moves_[move].previous) {
      const std::vector<ir::Node*>& own = operators_[moves_[move].op].nodes;
      nodes.insert(nodes.end(), own.rbegin(), own.rend());
    }
    std::ranges::reverse(nodes);
    return nodes;
  }

 private:
  struct Move {
    size_t op;
    size_t previous;
  };

  // What the nodes of inner blocks read counts as read by the node that has them.
  void note_inputs(const ir::Node& node) {
    const size_t index = operators_.size() - 1;
    OperatorNodes& op = operators_.back();
    for (const ir::Block& block : node.blocks) {
      for (const ir::Node& inner : block) note_inputs(inner);
    }
    for (const ir::Value& input : node.inputs) {
      const auto maker = operator_of_.find(input.node);
      if (maker == operator_of_.end()) continue;
      if (maker->second != index) op.needs.push_back(maker->second);
      const ir::Value source = source_of(input);
      if (!is_in_arena(*source.node)) continue;
      const int64_t bytes = source.elements() * size_of(source.dtype);
      if (operator_of_.at(source.node) == index) {
        op.own_bytes = std::max(op.own_bytes, bytes);
        continue;
      }
      const auto [tensor, is_new] = tensor_of_.try_emplace({source.node, source.index}, tensors_.size());
      if (is_new) tensors_.push_back({bytes});
      std::vector<size_t>& readers = tensors_[tensor->second].readers;
      if (!readers.empty() && readers.back() == index) continue;
      readers.push_back(index);
      op.inputs.push_back(tensor->second);
    }
  }

  // Most kernels can write over an input that dies with them.
  PartialOrder after(PartialOrder order, size_t index) const {
    order.later |= uint64_t{1} << (index - order.first);
    const int done = std::countr_one(order.later);
    order.first += done;
    order.later = done < static_cast<int>(kWindow) ? order.later >> done : 0;
    const OperatorNodes& op = operators_[index];
    int64_t freed = 0;
    int64_t overwritten = 0;
    for (const size_t input : op.inputs) {
      const LiveTensor& tensor = tensors_[input];
      if (!std::all_of(tensor.readers.rbegin(), tensor.readers.rend(),
                       [&](size_t reader) { return order.has_run(reader); }))
        continue;
      freed += tensor.bytes;
      overwritten = std::max(overwritten, std::min(tensor.bytes, op.result_bytes));
    }
    order.peak = std::max(order.peak, order.live + op.result_bytes + op.own_bytes - overwritten);
    order.live += op.result_bytes - freed;
    return order;
  }

  void extend(const PartialOrder& order, std::vector<PartialOrder>& next) {
    const size_t earlier = next.size();
    for (size_t index = order.first; index < std::min(order.first + kWindow, operators_.size()); ++index) {
      const OperatorNodes& op = operators_[index];
      if (op.is_barrier && index != order.first) break;
      if (order.has_run(index) || !std::ranges::all_of(op.needs, [&](size_t need) { return order.has_run(need); }))
        continue;
      PartialOrder grown = after(order, index);
      grown.move = moves_.size();
      moves_.push_back({index, order.move});
      // Nothing is gained by putting off an operator that costs nothing.
      const bool is_free = grown.live <= order.live && grown.peak <= std::max(order.peak, order.live);
      if (is_free) next.resize(earlier);
      next.push_back(grown);
      if (is_free || op.is_barrier) break;
    }
  }

  std::vector<OperatorNodes> operators_;
  std::unordered_map<const ir::Node*, size_t> operator_of_;
  std::vector<LiveTensor> tensors_;
  std::map<std::pair<const ir::Node*, size_t>, size_t> tensor_of_;
  int64_t input_bytes_ = 0;
  std::vector<Move> moves_;
};

}  // namespace

void order_for_memory(ir::Graph& graph) {
  ir::Block& body = graph.body();
  for (const ir::Node* node : OrderSearch(body).find()) body.splice(body.end(), body, node->place);
}

}  // namespace ptekit
