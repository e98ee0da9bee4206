#include "cli/flags/tensors.h"

namespace ptekit {

void declare_tensors(Command& command, TensorOptions& options) {
  command
      .option("--input", options.inputs, "A .npy, .npz, PNG, JPEG or raw .bin file, once for each input of each call")
      .value_name("FILE");
  command.option("--expect", options.expected, "The same for the expected outputs").value_name("FILE");
  command.option("--mean", options.mean, "Taken from a picture's pixels, after scaling to 0..1").value_name("R,G,B");
  command.option("--std", options.deviation, "They are then divided by this").value_name("R,G,B");
}

}  // namespace ptekit
