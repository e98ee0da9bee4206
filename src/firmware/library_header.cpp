#include "firmware/library_header.h"

#include <algorithm>
#include <cmath>

#include "base/install.h"
#include "base/text.h"
#include "firmware/library_stack.h"
#include "firmware/toolchain.h"
#include "ptekit_npu.h"

namespace ptekit {
namespace {

struct LibraryMemory {
  std::string_view part;
  uint32_t region;
  bool of_npu;

  std::string_view parameter() const {
    return !of_npu ? part : region == PTEKIT_NPU_SCRATCH ? "scratch" : "fast_scratch";
  }
  bool is_further_arena() const { return region >= PTEKIT_ARENA2; }
  bool is_in(const CompiledModel& model) const {
    return is_further_arena() ? model.region_bytes[region] > 0 : !of_npu || model.npu.has_value();
  }
};

constexpr LibraryMemory kLibraryMemories[] = {{"arena", PTEKIT_ARENA, false},
                                              {"state", PTEKIT_STATE, false},
                                              {"npu-scratch", PTEKIT_NPU_SCRATCH, true},
                                              {"fast-scratch", PTEKIT_FAST_SCRATCH, true},
                                              {"arena2", PTEKIT_ARENA2, false},
                                              {"arena3", PTEKIT_ARENA3, false}};

// A method's name comes from the model file, and must not end the comment that it stands in.
std::string for_comment(std::string text) {
  std::ranges::replace_if(
      text, [](char letter) { return std::isalnum(static_cast<uint8_t>(letter)) == 0 && letter != '.'; }, '_');
  return text;
}

// An element's type in C, and its number in ptekit.h. Types that C lacks are given as their bits.
std::pair<std::string, std::string> c_type_of(DType dtype) {
  const std::string name(name_of(dtype));
  const std::string constant = "PTEKIT_" + macro_prefix(name);
  if (dtype == DType::Float32) return {"float", constant};
  if (dtype == DType::Float64) return {"double", constant};
  if (name.starts_with("int") || name.starts_with("uint")) return {name + "_t", constant};
  const bool has_constant = dtype == DType::Bool || dtype == DType::Float16 || dtype == DType::BFloat16;
  return {fmt::format("uint{}_t", 8 * size_of(dtype)),
          has_constant ? constant : std::to_string(static_cast<int>(dtype))};
}

// Nine digits tell any two floats apart.
std::string float_literal(float value) {
  if (std::isfinite(value)) return fmt::format("({:#.9g}f)", value);
  return std::isnan(value) ? "__builtin_nanf(\"\")" : value > 0 ? "__builtin_inff()" : "(-__builtin_inff())";
}

// C has no empty initialiser.
template <class Numbers>
std::string initializer(const Numbers& numbers) {
  return fmt::format("{{{}}}", numbers.empty() ? "0" : join(numbers));
}

// An input or an output, and the function that finds it.
struct Accessor {
  const Port& port;
  std::string stem;  // as "kws_input0"
  std::string_view side;
  size_t entry;
  size_t index;

  std::string pointer_type() const { return fmt::format("{}{}_t*", side == "output" ? "const " : "", stem); }
  std::string signature() const { return fmt::format("{} {}(const ptekit_model* handle)", pointer_type(), stem); }
};

std::string entry_stem(const std::string& name, size_t entry) {
  return entry == 0 ? name : fmt::format("{}_entry{}", name, entry);
}

std::vector<Accessor> accessors_of(const CompiledModel& model, size_t index, const std::string& name) {
  const CompiledEntry& entry = model.entries[index];
  std::vector<Accessor> accessors;
  for (const auto& [side, ports] : {std::pair("input", &entry.inputs), std::pair("output", &entry.outputs)}) {
    for (size_t i = 0; i < ports->size(); ++i) {
      accessors.push_back({(*ports)[i], fmt::format("{}_{}{}", entry_stem(name, index), side, i), side, index, i});
    }
  }
  return accessors;
}

std::string port_definitions(const Accessor& accessor) {
  const auto& [port, stem, side, entry, index] = accessor;
  const TensorType& type = port.type;
  const auto [c_type, constant] = c_type_of(type.dtype);
  const Quantization quantization = port.quantization.value_or(Quantization{.scale = 0});
  std::string summary = (port.name.empty() ? "" : for_comment(port.name) + ", ") + to_string(type);
  if (type.dim_order != contiguous_order(type.shape.size())) {
    summary += fmt::format(", in memory order [{}]", join(type.dim_order));
  }
  if (port.fixed_value)
    summary += fmt::format(", fixed at export: write {}", element_at(type.dtype, *port.fixed_value, 0));
  return fmt::format(
      R"(
/* {side} {index}: {summary} */
#define {macro}_TYPE {constant}
#define {macro}_RANK {rank}
#define {macro}_SHAPE {shape}
#define {macro}_DIM_ORDER {order}
#define {macro}_ELEMENTS {elements}
#define {macro}_BYTES {bytes}
#define {macro}_SCALE {scale}
#define {macro}_ZERO_POINT ({zero_point})
typedef {c_type} {stem}_t;
{signature};
)",
      fmt::arg("side", side), fmt::arg("index", index), fmt::arg("summary", summary),
      fmt::arg("macro", macro_prefix(stem)), fmt::arg("stem", stem), fmt::arg("constant", constant),
      fmt::arg("c_type", c_type), fmt::arg("rank", type.shape.size()), fmt::arg("shape", initializer(type.shape)),
      fmt::arg("order", initializer(type.dim_order)), fmt::arg("elements", type.elements()),
      fmt::arg("bytes", type.bytes()), fmt::arg("scale", float_literal(static_cast<float>(quantization.scale))),
      fmt::arg("zero_point", quantization.zero_point), fmt::arg("signature", accessor.signature()));
}

std::string entry_definitions(const CompiledModel& model, size_t index, const std::string& name) {
  const CompiledEntry& entry = model.entries[index];
  const std::string stem = entry_stem(name, index);
  std::string text = fmt::format("\n/* Entry point {}: {} */\n", index, for_comment(entry.method));
  if (is_identifier(entry.method) && std::ranges::count(model.entries, entry.method, &CompiledEntry::method) == 1) {
    text += fmt::format("#define {}_METHOD_{} {}\n", macro_prefix(name), entry.method, index);
  }
  text += fmt::format("#define {0}_INPUT_COUNT {1}\n#define {0}_OUTPUT_COUNT {2}\n", macro_prefix(stem),
                      entry.inputs.size(), entry.outputs.size());
  for (const Accessor& accessor : accessors_of(model, index, name)) text += port_definitions(accessor);
  return text;
}

std::string placement_macros(const std::string& upper, const std::string& part, int alignment,
                             const Sections& sections) {
  const std::string macro = upper + "_" + macro_prefix(part);
  std::string text = fmt::format("#define {}_ALIGNMENT {}\n", macro, alignment);
  if (const auto section = sections.find(part); section != sections.end()) {
    return text + fmt::format(R"(#ifndef {0}_SECTION
#define {0}_SECTION "{1}"
#endif
#define {0}_ATTRIBUTES PTEKIT_ALIGNED({0}_ALIGNMENT) PTEKIT_SECTION({0}_SECTION)
)",
                              macro, section->second);
  }
  return text + fmt::format(R"(#ifdef {0}_SECTION
#define {0}_ATTRIBUTES PTEKIT_ALIGNED({0}_ALIGNMENT) PTEKIT_SECTION({0}_SECTION)
#else
#define {0}_ATTRIBUTES PTEKIT_ALIGNED({0}_ALIGNMENT)
#endif
)",
                            macro);
}

std::string memory_definitions(const CompiledModel& model, const std::string& upper, const Sections& sections) {
  std::string text;
  for (const LibraryMemory& memory : kLibraryMemories) {
    if (!memory.is_in(model)) continue;
    const std::string part(memory.part);
    const size_t arena = std::ranges::find(kArenaRegions, memory.region) - kArenaRegions.begin();
    if (arena < model.arena_memories.size())
      text += fmt::format("/* Planned for {}. */\n", for_comment(model.arena_memories[arena]));
    text += fmt::format("#define {}_{}_SIZE {}\n", upper, macro_prefix(part), model.region_bytes[memory.region]);
    text += placement_macros(upper, part, memory.of_npu ? PTEKIT_NPU_ALIGNMENT : PTEKIT_ALIGNMENT, sections) + "\n";
  }
  return text + fmt::format("#define {}_IMAGE_SIZE {}\n", upper, model.image.size()) +
         placement_macros(upper, "image", PTEKIT_ALIGNMENT, sections);
}

std::string init_comment(const CompiledModel& model) {
  constexpr std::array<std::string_view, 3> kPlaces = {
      "the image in external memory, and the scratch in SRAM", "the image and the scratch in SRAM",
      "the image and the scratch in external memory, and the fast scratch in SRAM"};
  if (!model.npu)
    return "/* The memories have the sizes above and are aligned to PTEKIT_ALIGNMENT. One of size 0 may be NULL. */";
  return fmt::format(R"(/* The model is compiled for an {} and {}, so put
 * {}.
 *
 * The memories have the sizes above. The two scratches are aligned to PTEKIT_NPU_ALIGNMENT, and the others to
 * PTEKIT_ALIGNMENT. One of size 0 may be NULL. */)",
                     model.npu->npu, name_of(model.npu->mode), kPlaces.at(static_cast<size_t>(model.npu->mode.layout)));
}

std::string init_signature(const CompiledModel& model, const std::string& name) {
  std::string parameters;
  for (const LibraryMemory& memory : kLibraryMemories) {
    if (!memory.is_in(model)) continue;
    if (memory.region == PTEKIT_NPU_SCRATCH) parameters += ",\n    ptekit_npu* npu";
    parameters += fmt::format(", void* {}", memory.parameter());
  }
  return fmt::format("ptekit_status {}_init(ptekit_model* handle{})", name, parameters);
}

std::string init_function(const CompiledModel& model, const std::string& name) {
  std::vector<std::string> regions;
  for (const LibraryMemory& memory : kLibraryMemories) {
    const std::string macro = macro_prefix(fmt::format("{}_{}", name, memory.part));
    regions.push_back(memory.is_in(model) ? fmt::format("{{{}, {}_SIZE}}", memory.parameter(), macro) : "{nullptr, 0}");
  }
  return fmt::format(R"({1} {{
  const ptekit_config config = {{
      {0}_image, {0}_kernels, {0}_kernel_count,
      {{{2}}}, {3}}};
  return ptekit_init(handle, &config);
}}
)",
                     name, init_signature(model, name), join(regions, ",\n       "), model.npu ? "npu" : "nullptr");
}

std::string stack_definitions(const CompiledModel& model, const std::string& upper, const LibraryOptions& options) {
  const TaskStack stack = task_stack(model, options.target);
  std::string text = fmt::format(R"(
/* The stack that a task needs for ptekit_run, beside its own frames, if the kernels are compiled with optimisation. Of
 * this, {1} bytes are for the registers that an interrupt and an RTOS save there. */
#define {0}_STACK_SIZE {2}
)",
                                 upper, stack.saved_registers, stack.for_run);
  if (!options.self_test.empty())
    text += fmt::format("#define {}_SELF_TEST_STACK_SIZE {}\n", upper, stack.for_self_test);
  return text;
}

std::string self_test_declaration(const std::string& name, const Sections& sections) {
  return fmt::format(R"(
/* Checks the image's checksum, then runs a known input and compares the outputs. Call it after {0}_init. It
 * overwrites the arena, and resets the state. */
ptekit_status {0}_self_test(ptekit_model* handle);
#define {1}_HAS_SELF_TEST 1
{2})",
                     name, macro_prefix(name), placement_macros(macro_prefix(name), "self-test", 4, sections));
}

}  // namespace

std::string library_header(const CompiledModel& model, const std::string& name, const LibraryOptions& options) {
  const std::string upper = macro_prefix(name);
  const Target& target = options.target;
  std::string entries;
  for (size_t i = 0; i < model.entries.size(); ++i) entries += entry_definitions(model, i, name);
  return fmt::format(
      R"(/* Generated by ptekit {version} for {target}. */
#ifndef PTEKIT_GENERATED_{upper}_H
#define PTEKIT_GENERATED_{upper}_H

#include "include/{api}"

#ifdef __cplusplus
extern "C" {{
#endif

/* Declare each memory whose size is not 0 like this:
 *
 *   static uint8_t arena[{upper}_ARENA_SIZE] {upper}_ARENA_ATTRIBUTES; */
{memories}{stack}
extern const uint8_t {name}_image[{upper}_IMAGE_SIZE];
extern const ptekit_kernel {name}_kernels[];
extern const size_t {name}_kernel_count;

{init}{self_test}
/* A SHAPE is as PyTorch shows it, and a DIM_ORDER lists its axes from the outermost in memory to the innermost. An
 * integer q stands for (q - ZERO_POINT) * SCALE; the scale is 0 if the values pass through no quantisation. */
#define {upper}_ENTRY_COUNT {entry_count}
{entries}
#ifdef __cplusplus
}}
#endif

#endif
)",
      fmt::arg("version", version()),
      fmt::arg("target", target.is_host() ? "the host" : target.name() + ": " + join(target_flags(target), " ")),
      fmt::arg("name", name), fmt::arg("upper", upper), fmt::arg("api", model.npu ? "ptekit_npu.h" : "ptekit.h"),
      fmt::arg("memories", memory_definitions(model, upper, options.sections)),
      fmt::arg("stack", target.is_host() ? "" : stack_definitions(model, upper, options)),
      fmt::arg("init", fmt::format("{}\n{};\n", init_comment(model), init_signature(model, name))),
      fmt::arg("self_test", options.self_test.empty() ? "" : self_test_declaration(name, options.sections)),
      fmt::arg("entry_count", model.entries.size()), fmt::arg("entries", entries));
}

std::string library_functions(const CompiledModel& model, const std::string& name) {
  std::string text = fmt::format("// Generated by ptekit.\n#include \"{}.h\"\n\n{}", name, init_function(model, name));
  for (size_t entry = 0; entry < model.entries.size(); ++entry) {
    for (const Accessor& accessor : accessors_of(model, entry, name)) {
      text += fmt::format("\n{} {{\n  return static_cast<{}>(ptekit_{}_data(handle, {}, {}));\n}}\n",
                          accessor.signature(), accessor.pointer_type(), accessor.side, entry, accessor.index);
    }
  }
  return text;
}

std::vector<std::string> placeable_parts(const CompiledModel& model) {
  std::vector<std::string> parts = {"image", "self-test"};
  for (const LibraryMemory& memory : kLibraryMemories) {
    if (memory.is_in(model)) parts.emplace_back(memory.part);
  }
  return parts;
}

std::string macro_prefix(std::string name) {
  for (char& letter : name)
    letter = letter == '-' ? '_' : static_cast<char>(std::toupper(static_cast<uint8_t>(letter)));
  return name;
}

bool is_identifier(const std::string& name) {
  const auto is_word_letter = [](char letter) {
    return std::isalnum(static_cast<uint8_t>(letter)) != 0 || letter == '_';
  };
  return !name.empty() && std::isalpha(static_cast<uint8_t>(name[0])) != 0 && std::ranges::all_of(name, is_word_letter);
}

}  // namespace ptekit
