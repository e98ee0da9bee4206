// Fits an array as someone saved it to the tensor that a model has, where that changes no meaning.
#pragma once

#include "graph/tensor.h"

namespace ptekit {

// Adds or drops leading axes of size 1, converts the type where no value is lost, and puts the elements in the wanted
// dim order. float64 is rounded to float32. Anything else is a BadInput error with both types and the way out.
Array fit_tensor(Array array, const TensorType& wanted);

}  // namespace ptekit
