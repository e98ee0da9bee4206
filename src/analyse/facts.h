// A file as a flat list of named facts, so that comparing two files is comparing two lists.
//
// A subject never holds a value's index, which any small change to a model shifts. A constant without a name is known
// by its first reader, and an instruction by its operator and how many calls of that came before.
#pragma once

#include "analyse/difference.h"

namespace ptekit {

struct Fact {
  ChangeArea area = ChangeArea::Interface;
  std::string subject;
  std::string text;
  ByteSpan data;                  // compared byte for byte, where the texts agree
  std::optional<DType> elements;  // of the data, if it is a tensor's
  std::string parent;             // if not empty, this is compared only where both files have that subject
};

// No two have the same area and subject.
std::vector<Fact> list_facts(const ModelFile& file);

}  // namespace ptekit
