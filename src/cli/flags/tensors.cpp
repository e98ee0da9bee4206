#include "cli/flags/tensors.h"

namespace ptekit {

void declare_preprocessing(Command& command, ExportOptions& exporting) {
  PreprocessingOptions& options = exporting.preprocessing;
  command.option("--mean", options.mean, "Taken from a picture's pixels, after scaling to 0..1").value_name("R,G,B");
  command.option("--std", options.deviation, "They are then divided by this").value_name("R,G,B");
  command.flag("--resize", options.resize, "Scale pictures to the size of the model's input");
  command.flag("--crop", options.crop, "The same, after cutting the centre to its proportions");
}

void declare_real_values(Command& command, ExportOptions& exporting) {
  exporting.reads_inputs = true;
  command.flag("--real-values", exporting.preprocessing.real_values,
               "Quantise whole numbers too, instead of taking them for the model's own integers");
}

void declare_tensors(Command& command, TensorOptions& options) {
  command
      .option("--input", options.inputs,
              "A .npy, .npz, CSV, WAV, PNG, JPEG or raw .bin file, or a folder, for each input of each call")
      .value_name("FILE");
  command.option("--expect", options.expected, "The same for the expected outputs").value_name("FILE");
}

}  // namespace ptekit
