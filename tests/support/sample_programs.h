// Programs and blobs for the tests and fuzzers of the readers and of what describes a file.
#pragma once

#include "graph/program.h"

namespace ptekit::testing {

// Every kind of value and instruction, a delegate, state and named data. It is not meant to be run.
Program program_of_every_kind();

// `count` additions in a row, each with a tensor and a constant of its own.
Program long_program(int64_t count);

// An elementwise addition with an output of 4x8x16, and a stop.
std::vector<uint32_t> sample_npu_commands();

constexpr uint32_t kEthosU55x128 = 0x1807;  // CONFIG words
constexpr uint32_t kEthosU85x256 = 0x20000118;

Bytes cop1_payload(uint32_t config_word, const std::vector<uint32_t>& commands);
Bytes cop2_payload(uint32_t config_word, const std::vector<uint32_t>& commands, uint64_t fast_scratch_bytes);

struct BlockToWrite {
  std::string name;
  Bytes data;
  bool external = false;
};

// Adds the first and the last block.
Bytes vela_blob(const std::vector<BlockToWrite>& blocks);

// 48 bytes of weights, 4096 of scratch, one input and one output.
std::vector<BlockToWrite> sample_vela_blocks(const Bytes& payload);

// A chain of Ethos-U55 delegates, one for each value of compile_flags.
Program ethos_u_program(const std::vector<std::string>& compile_flags);

// Makes the program own the bytes.
ByteSpan keep_in(Program& program, Bytes bytes);

}  // namespace ptekit::testing
