#include "report/profile/steps.h"

#include "base/text.h"
#include "report/parts/npu.h"
#include "report/parts/time.h"
#include "report/profile/npu.h"
#include "report/text/table.h"

namespace ptekit {
namespace {

std::optional<double> quotient(std::optional<uint64_t> count, std::optional<uint64_t> per) {
  if (!count || per.value_or(0) == 0) return std::nullopt;
  return static_cast<double>(*count) / static_cast<double>(*per);
}

std::vector<Table::Column> with_cost_columns(std::vector<Table::Column> columns) {
  columns.insert(columns.end(),
                 {right("MACs"), right("ms"), right("cycles"), right("measured"), right("per MAC"), right("share")});
  return columns;
}

void add_cost_cells(std::vector<std::string>& cells, uint64_t macs, const std::optional<Cost>& cost,
                    const std::optional<Measured>& measured, const CallProfile& profile) {
  const std::optional<uint64_t> cycles = cycles_in(cost);
  const std::optional<double> per_mac = quotient(cycles, macs);
  const std::optional<double> share = quotient(cycles, cycles_in(profile.cost));
  cells.insert(cells.end(),
               {macs > 0 ? with_commas(macs) : "", milliseconds_text(milliseconds_of(cycles, profile.timing.clock)),
                cycles ? with_commas(*cycles) : "", measured ? with_commas(measured->cycles) : "",
                per_mac ? fmt::format("{:.3f}", *per_mac) : "", share ? percent(*share, 1) : ""});
}

void add_cost_keys(Json& json, uint64_t macs, const std::optional<Cost>& cost, const std::optional<Measured>& measured,
                   const CallProfile& profile) {
  add_time(json, cost, profile.timing);
  json["measured"] = measured_json(measured);
  json["cycles_per_mac"] = or_null(quotient(cycles_in(cost), macs));
  json["instructions_per_mac"] = or_null(quotient(instructions_in(cost), macs));
  json["share"] =
      or_null(quotient(profile.cost ? cycles_in(cost).value_or(0) : cycles_in(cost), cycles_in(profile.cost)));
}

// The module, and the line.
void add_source_cells(std::vector<std::string>& cells, const OperatorSummary* op) {
  if (op == nullptr || !op->source) return;
  const auto& [file, line, function, code, module] = *op->source;
  cells.push_back(module);
  if (!file.empty()) cells.push_back(fmt::format("{}:{}", file.substr(file.find_last_of("/\\") + 1), line));
}

std::vector<std::string> step_row(const CallProfile& profile, size_t index) {
  const ProfiledStep& step = profile.steps[index];
  const StepSummary& summary = *step.summary;
  std::vector<std::string> inputs;
  inputs.reserve(summary.input_shapes.size());
  for (const Shape& shape : summary.input_shapes) inputs.push_back(to_string(shape));
  std::vector<std::string> cells = {std::to_string(index),
                                    step.op != nullptr ? fmt::format("#{}", summary.instruction) : "",
                                    summary.op,
                                    summary.kernel,
                                    join(inputs, " "),
                                    summary.output_dtype ? to_string(summary.output_shape) : "",
                                    step.runs == 0 ? "not run" : ""};
  add_cost_cells(cells, step.macs_done(), step.cost, step.measured, profile);
  add_source_cells(cells, step.op);
  return cells;
}

std::vector<std::string> stepless_row(const OperatorSummary& op) {
  constexpr size_t kSourceColumn = 13;
  const std::string into = op.fate == Fate::Fused ? fmt::format(" into #{}", op.fused_into) : "";
  std::vector<std::string> cells = {"", fmt::format("#{}", op.instruction), op.name,
                                    fmt::format("({}{})", name_of(op.fate), into)};
  cells.resize(kSourceColumn);
  add_source_cells(cells, &op);
  return cells;
}

Json source_json(const std::optional<SourceLine>& source) {
  if (!source) return nullptr;
  return {{"file", source->file},
          {"line", source->line},
          {"function", source->function},
          {"code", source->code},
          {"module", source->module}};
}

}  // namespace

std::string step_table(const CallProfile& profile, const Style& style) {
  if (profile.steps.empty()) return "";
  std::vector<Table::Column> columns = with_cost_columns(
      {right("step"), right(), left("operator"), left("kernel"), left("inputs"), left("output"), left()});
  columns.insert(columns.end(), {left("module"), left("source")});
  Table table(columns);
  std::span<const OperatorSummary> operators = profile.entry->operators;
  const auto add_stepless_before = [&](int32_t instruction) {
    for (; !operators.empty() && operators.front().instruction < instruction; operators = operators.subspan(1)) {
      if (operators.front().fate != Fate::Runs) table.add(stepless_row(operators.front()));
    }
  };
  for (size_t index = 0; index < profile.steps.size(); ++index) {
    add_stepless_before(profile.steps[index].summary->instruction);
    table.add(step_row(profile, index));
  }
  add_stepless_before(INT32_MAX);
  return table.render(style) + "\n" + npu_tables(profile, style);
}

std::string group_table(const CallProfile& profile, const std::vector<StepGroup>& groups, std::string title,
                        const Style& style) {
  std::vector<Table::Column> columns = with_cost_columns({left(std::move(title)), right("steps")});
  for (const std::string_view cause : kCauseNames) columns.push_back(right(std::string(cause)));
  Table table(columns);
  const auto add = [&](const StepGroup& group) {
    std::vector<std::string> cells = {group.name, with_commas(group.steps)};
    add_cost_cells(cells, group.macs, group.cost, group.measured, profile);
    for (const uint64_t cycles : group.cost.value_or(Cost()).by_cause) {
      cells.push_back(cycles > 0 ? fmt::format("{:.0f}%", 100 * quotient(cycles, cycles_in(group.cost)).value()) : "");
    }
    table.add(cells);
  };
  StepGroup all{"all steps", 0, profile.macs, profile.cost, profile.measured};
  for (const StepGroup& group : groups) {
    add(group);
    all.steps += group.steps;
  }
  add(all);
  return table.render(style);
}

void add_steps(Json& json, const CallProfile& profile) {
  for (const auto& [name, figure] : {std::pair("cycles", &cycles_in), {"instructions", &instructions_in}}) {
    json[fmt::format("{}_in_steps", name)] = or_null(figure(profile.cost));
    json[fmt::format("{}_between_steps", name)] =
        profile.cost ? Json(figure(profile.whole).value() - figure(profile.cost).value()) : Json();
  }
  json["measured"] = measured_json(profile.measured);
  json["steps"] = json_list(profile.steps, [&](const ProfiledStep& step) {
    const StepSummary& summary = *step.summary;
    Json row{{"kernel", summary.kernel},
             {"operator", summary.op},
             {"operator_index", step.op != nullptr ? Json(summary.instruction) : Json()},
             {"source", step.op != nullptr ? source_json(step.op->source) : Json()},
             {"input_shapes", summary.input_shapes},
             {"output_shape", summary.output_shape},
             {"output_dtype", summary.output_dtype ? Json(name_of(*summary.output_dtype)) : Json()},
             {"constant_bytes", summary.constant_bytes},
             {"macs", summary.macs},
             {"runs", step.runs}};
    add_cost_keys(row, step.macs_done(), step.cost, step.measured, profile);
    row["npu"] = npu_work_json(step.npu, profile.timing);
    return row;
  });
}

Json operators_json(const CallProfile& profile) {
  std::map<const OperatorSummary*, std::vector<size_t>> steps;
  for (size_t index = 0; index < profile.steps.size(); ++index) steps[profile.steps[index].op].push_back(index);
  return json_list(profile.entry->operators, [&](const OperatorSummary& op) {
    return Json{{"index", op.instruction},  {"name", op.name},
                {"fate", name_of(op.fate)}, {"fused_into", op.fate == Fate::Fused ? Json(op.fused_into) : Json()},
                {"steps", steps[&op]},      {"source", source_json(op.source)}};
  });
}

Json groups_json(const CallProfile& profile, const std::vector<StepGroup>& groups) {
  return json_list(groups, [&](const StepGroup& group) {
    Json row{{"name", group.name}, {"steps", group.steps}, {"macs", group.macs}};
    add_cost_keys(row, group.macs, group.cost, group.measured, profile);
    return row;
  });
}

}  // namespace ptekit
