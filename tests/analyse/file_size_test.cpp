#include "analyse/file_size.h"

#include <gtest/gtest.h>

#include <map>

#include "support/odd_files.h"
#include "support/paths.h"
#include "support/program_builder.h"
#include "support/pte_writer.h"
#include "support/sample_programs.h"

namespace ptekit::testing {
namespace {

std::map<FilePart, uint64_t> parts_of(const FileBytes& file) {
  std::map<FilePart, uint64_t> parts;
  uint64_t total = 0;
  for (const PartSize& size : measure_file(read_model_file(file)).parts) total += parts[size.part] = size.bytes;
  EXPECT_EQ(total, file.bytes.size());
  return parts;
}

TEST(FileSize, FindsUnreferencedAndDuplicateConstants) {
  ProgramBuilder builder;
  const auto constant = [&](int64_t size, uint8_t value) {
    return builder.constant({contiguous_type(DType::UInt8, {size}), Bytes(size, value)});
  };
  const std::vector<TensorRef> used = {constant(100, 1), constant(100, 1), constant(100, 2)};
  constant(37, 1);
  builder.output(builder.call("aten::cat.out", {used}, contiguous_type(DType::UInt8, {300})));
  Bytes file = encode_program(builder.program());
  file.resize(file.size() + 5);

  auto parts = parts_of(own_bytes(file));
  EXPECT_EQ(parts[FilePart::Constants], 200U);
  EXPECT_EQ(parts[FilePart::DuplicateConstants], 100U);
  EXPECT_EQ(parts[FilePart::UnreferencedConstants], 37U);
  EXPECT_GE(parts[FilePart::Trailing], 5U);
  EXPECT_EQ(measure_file(read_model_file(own_bytes(file))).items.at(1).duplicate_of, "forward %0");
}

TEST(FileSize, LooksInsideTablesAndBlobs) {
  auto old = parts_of(own_bytes(pte_with_inline_data()));
  EXPECT_EQ(old[FilePart::Constants], 3U);
  EXPECT_EQ(old[FilePart::UnreferencedConstants], 8U);
  EXPECT_EQ(old[FilePart::DelegateBlobs], 2U);

  auto npu = parts_of(own_bytes(encode_program(ethos_u_program({"", ""}))));
  EXPECT_EQ(npu[FilePart::NpuWeights], 2U * 48);
  EXPECT_EQ(npu[FilePart::NpuCommands], 2U * 64);

  auto every = parts_of(own_bytes(encode_program(program_of_every_kind())));
  EXPECT_EQ(every[FilePart::InitialState], 4U);
  EXPECT_EQ(every[FilePart::NamedData], 5U);
}

TEST(FileSize, AccountsForExportedFiles) {
  EXPECT_GT(parts_of(read_file(model_path("bundled_f32/bundled_f32.bpte")))[FilePart::TestCases], 0U);
  EXPECT_EQ(parts_of(read_file(model_path("external_f32/external_f32.ptd")))[FilePart::NamedData], 7456U);
  EXPECT_EQ(parts_of(read_file(model_path("rescnn_int8/rescnn_int8.pte")))[FilePart::Trailing], 0U);
}

}  // namespace
}  // namespace ptekit::testing
