// WAV and FLAC files, read by libsndfile.
//
// The library is loaded when the first such file is met, so ptekit starts where it is not installed.
#pragma once

#include "format/npy.h"

namespace ptekit {

struct Sound {
  StoredArray frames;  // float32 [frames, channels], from -1 to 1
  int rate = 0;        // frames in a second
};

bool has_sound_library();

bool is_sound(ByteSpan file);
Sound decode_sound(const FileBytes& file);

}  // namespace ptekit
