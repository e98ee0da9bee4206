// What the Python packages ask of the program, so that they need no kernels and no readers of their own.
#pragma once

#include "driver/evaluate/evaluate.h"

namespace ptekit {

// Compiles the model once, and then makes calls for python/ptekit/_server.py until standard input ends.
//
// A message is an int64 code, an int64 length and that many bytes. The first reply describes the model in JSON. A
// request of code 0 resets the state, and else the code counts the inputs, which follow as a .npy in a message each.
// A reply's code counts the calls that those held, and its bytes are their outputs in C order; or it is an exit code
// with a minus, and the bytes are the error.
void serve_calls(const EvaluateOptions& options, const Listener& listener);

// For calibration: reads the samples for inputs like the arrays in `example`, and writes an even spread of them to
// 0.npy, 1.npy and so on in the folder, a stack for each input.
void convert_samples(const EvaluateOptions& options, const std::string& example, const Path& folder);

}  // namespace ptekit
