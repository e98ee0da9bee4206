// A build directory that can be trusted.
//
// It records the settings that it was made for, and is locked while in use. A build that is cut short leaves a mark,
// and the next one starts afresh. Only entries that ptekit or its CMake project made are ever removed.
#pragma once

#include "firmware/settings.h"
#include "firmware/toolchain.h"

namespace ptekit {

// The default directory under a --build-root: one per target, toolchain and build type.
Path default_build_folder(const Path& root, const BuildSettings& settings);

enum class FolderOwner {
  Ptekit,  // a default directory, which is rebuilt when it is stale
  User,    // named with --build-dir, and refused when it disagrees
  CMake,   // being configured by hand, which may change any setting but the compiler
};

class BuildFolder {
 public:
  // Waits for the lock, then makes the directory fit for these settings or throws.
  BuildFolder(const Path& path, FolderOwner owner, const BuildSettings& settings, bool has_cases);
  ~BuildFolder();
  BuildFolder(const BuildFolder&) = delete;
  BuildFolder& operator=(const BuildFolder&) = delete;

  const Path& path() const { return path_; }
  const Toolchain& toolchain() const { return toolchain_; }

  // Whether the user configured it with CMake, for a model of their own.
  bool is_standalone() const;

  // For when a tool stopped in a way that may have left half of a file.
  void distrust() { interrupted_ = true; }

 private:
  void reconcile(const SettingTexts& recorded, const SettingTexts& wanted, FolderOwner owner);
  void clear() const;

  Path path_;
  std::optional<FileLock> lock_;
  Toolchain toolchain_;
  bool interrupted_ = false;
};

}  // namespace ptekit
