// The files in which users give a model's inputs and expected outputs.
#pragma once

#include "base/file.h"
#include "graph/tensor.h"

namespace ptekit {

// Reads a tensor of exactly this type: a .npy in the shape that PyTorch shows, which is converted to the wanted dim
// order, or raw bytes that are already in that order.
Array read_tensor(const Path& path, const TensorType& wanted);

}  // namespace ptekit
