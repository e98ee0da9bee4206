#include "format/sound.h"

#include <dlfcn.h>
#include <sndfile.h>

#include <algorithm>
#include <cstdio>
#include <mutex>

#include "base/error.h"
#include "base/spool.h"

namespace ptekit {
namespace {

void* sound_library() {
  static void* const library = dlopen("libsndfile.so.1", RTLD_NOW);
  return library;
}

template <class Function>
Function* sound_function(const char* name) {
  void* address = has_sound_library() ? dlsym(sound_library(), name) : nullptr;
  if (address == nullptr) fail(ExitCode::ToolFailed, "reading sound needs libsndfile: sudo apt install libsndfile1");
  return reinterpret_cast<Function*>(address);
}

struct SoundCursor {
  const FileBytes* file;
  sf_count_t at = 0;

  static SoundCursor& of(void* self) { return *static_cast<SoundCursor*>(self); }
  static sf_count_t length(void* self) { return std::ssize(of(self).file->bytes); }
  static sf_count_t tell(void* self) { return of(self).at; }

  static sf_count_t seek(sf_count_t offset, int whence, void* self) {
    const sf_count_t origin = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? tell(self) : length(self);
    return of(self).at = origin + std::clamp(offset, -origin, length(self) - origin);
  }

  static sf_count_t read(void* into, sf_count_t count, void* self) {
    const ByteSpan bytes = of(self).file->bytes.subspan(tell(self), std::min(count, length(self) - tell(self)));
    std::ranges::copy(bytes, static_cast<uint8_t*>(into));
    release_pages_behind(*of(self).file, tell(self), bytes.size());
    of(self).at += std::ssize(bytes);
    return std::ssize(bytes);
  }
};

}  // namespace

bool has_sound_library() { return sound_library() != nullptr; }

bool is_sound(ByteSpan file) {
  const std::string_view text = text_of(file);
  return text.starts_with("fLaC") || (text.starts_with("RIFF") && text.size() > 12 && text.substr(8, 4) == "WAVE");
}

Sound decode_sound(const FileBytes& file) {
  SF_VIRTUAL_IO access = {&SoundCursor::length, &SoundCursor::seek, &SoundCursor::read, nullptr, &SoundCursor::tell};
  SoundCursor cursor{&file};
  SF_INFO info{};
  static std::mutex opening;  // the library has one error message for all threads
  std::unique_lock lock(opening);
  const std::unique_ptr<SNDFILE, decltype(&sf_close)> sound(
      sound_function<decltype(sf_open_virtual)>("sf_open_virtual")(&access, SFM_READ, &info, &cursor),
      sound_function<decltype(sf_close)>("sf_close"));
  if (!sound) {
    bad_input("cannot be read as sound; save it as WAV. The reader says: {}",
              sound_function<decltype(sf_strerror)>("sf_strerror")(nullptr));
  }
  lock.unlock();

  constexpr sf_count_t kChunk = 4096;
  const auto read_frames = sound_function<decltype(sf_readf_float)>("sf_readf_float");
  std::vector<float> chunk(kChunk * info.channels);
  Spool spool;
  int64_t frames = 0;
  while (const sf_count_t count = read_frames(sound.get(), chunk.data(), kChunk)) {
    spool.add(bytes_of(chunk).first(count * info.channels * sizeof(float)));
    frames += count;
  }
  if (frames == 0) bad_input("holds no sound");
  return {{contiguous_type(DType::Float32, {frames, info.channels}), spool.finish()}, info.samplerate};
}

}  // namespace ptekit
