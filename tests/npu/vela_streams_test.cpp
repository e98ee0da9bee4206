// Streams that Vela compiled, with the outputs of the TOSA reference model. `make verify-npu NPU_FLAGS=--keep` writes
// them.
#include <gtest/gtest.h>

#include <set>

#include "base/error.h"
#include "format/npu_payload.h"
#include "format/npy.h"
#include "format/npz.h"
#include "format/vela_blob.h"
#include "npu/execute.h"
#include "support/paths.h"
#include "support/random.h"

namespace ptekit::testing {
namespace {

// The members of a file are NAME/blob, NAME/in0, ..., NAME/out0, ...
struct KeptStream {
  std::string name;
  Bytes blob;
  std::vector<Bytes> inputs;
  std::vector<Bytes> outputs;
};

std::vector<KeptStream> kept_streams() {
  std::vector<KeptStream> streams;
  for (const char* file : {"tests/npu/streams/u55.npz", "tests/npu/streams/u85.npz"}) {
    for (const NpzMember& member : decode_npz(read_file(source_path(file)).bytes)) {
      const size_t slash = member.name.find('/');
      const std::string part = member.name.substr(slash + 1);
      Bytes data = decode_npy(member.npy).data;
      if (part == "blob") {
        streams.push_back({member.name.substr(0, slash), std::move(data)});
      } else {
        (part.starts_with("in") ? streams.back().inputs : streams.back().outputs).push_back(std::move(data));
      }
    }
  }
  return streams;
}

struct Job {
  VelaBlob blob;
  NpuPayload payload;
  Bytes commands{payload.commands.begin(), payload.commands.end()};
  Bytes weights{blob.weights->begin(), blob.weights->end()};
  Bytes scratch = Bytes(blob.scratch_bytes, 0xa5);

  explicit Job(const KeptStream& stream) : blob(read_vela_blob(stream.blob)), payload(read_npu_payload(*blob.payload)) {
    for (size_t i = 0; i < stream.inputs.size(); ++i) {
      std::ranges::copy(stream.inputs[i], scratch.begin() + blob.inputs.at(i).offset);
    }
  }

  NpuStatistics run() {
    Bytes fast_scratch(384 << 10, 0x5a);
    return execute_npu_commands(
        payload.config_word, commands,
        {NpuRegion::read_only(weights), NpuRegion::read_write(scratch), NpuRegion::read_write(fast_scratch)});
  }
};

TEST(VelaStreams, GiveTheBytesOfTheTosaReferenceOnEveryNpu) {
  std::set<std::string> npus;
  for (const KeptStream& stream : kept_streams()) {
    SCOPED_TRACE(stream.name);
    Job job(stream);
    job.run();
    npus.insert(job.payload.npu_name());
    ASSERT_EQ(stream.outputs.size(), job.blob.outputs.size());
    for (size_t i = 0; i < stream.outputs.size(); ++i) {
      const ByteSpan output = slice(job.scratch, job.blob.outputs[i].offset, stream.outputs[i].size(), "an output");
      EXPECT_EQ(Bytes(output.begin(), output.end()), stream.outputs[i]);
    }
  }
  EXPECT_EQ(npus.size(), 11);
}

TEST(VelaStreams, CountTheMacsOfTheirLayer) {
  int found = 0;
  for (const KeptStream& stream : kept_streams()) {
    if (!stream.name.starts_with("conv_3x3_padded.")) continue;
    EXPECT_EQ(Job(stream).run().macs, 11 * 7 * 9 * 3 * 3 * 3);
    ++found;
  }
  EXPECT_EQ(found, 2);
}

TEST(VelaStreams, EndInAResultOrAnErrorWhenDamaged) {
  Random random(1);
  int errors = 0;
  for (const KeptStream& stream : kept_streams()) {
    for (int trial = 0; trial < 8; ++trial) {
      Job job(stream);
      Bytes& victim = job.weights.size() < 4 || random.one_in(2) ? job.commands : job.weights;
      // Only the low byte of a parameter: a size that grows by hundreds makes the operation slow and shows nothing new.
      victim[random.between(0, std::ssize(victim) / 4 - 1) * 4 + 2] ^= 1 << random.between(0, 3);
      try {
        job.run();
      } catch (const Error&) {
        ++errors;
      }
    }
  }
  EXPECT_GT(errors, 100);
}

}  // namespace
}  // namespace ptekit::testing
