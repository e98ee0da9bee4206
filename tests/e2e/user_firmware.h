// Builds generated libraries as a user without CMake would: the files of each sources.txt, with no include path and
// no flag but the core's, linked by the C driver with the example's start-up code.
#pragma once

#include "base/text.h"
#include "e2e/drive.h"
#include "firmware/toolchain.h"
#include "format/elf.h"

namespace ptekit::testing {

class UserFirmware : public ::testing::Test {
 protected:
  Path path(const std::string& relative) const { return folder_.path() / relative; }

  // Into the folder `name`.
  Json generate(const std::string& name, const std::string& target, const Words& arguments) const {
    return report_of(Words{"generate"} + arguments + Words{"--target", target, "--name", name, "--output", path(name)});
  }

  Words sources_of(const std::string& name) const {
    Words sources = split(trim(read_text(path(name) / "sources.txt")), '\n');
    for (std::string& source : sources) source = path(name) / source;
    return sources;
  }

  static Words compiler(const std::string& name, const std::string& target) {
    const Toolchain toolchain = find_toolchain(name, parse_target(target));
    return Words{toolchain.compiler, "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"} + toolchain.flags;
  }

  ProcessResult call(const Words& command) const {
    return run_process(command, {.folder = folder_.path(), .timeout = std::chrono::seconds(200)});
  }

  // Compiles in the folder `objects`, and returns the files that it then holds.
  Words compile(const Words& command, const Words& sources, const std::string& objects) const {
    std::filesystem::create_directories(path(objects));
    const ProcessResult result = run_process(command + Words{"-c"} + sources, {.folder = path(objects)});
    EXPECT_TRUE(result.succeeded()) << result.errors;
    EXPECT_EQ(result.errors, "");
    Words files;
    for (const std::string& source : sources) files.push_back(path(objects) / Path(source).stem().concat(".o"));
    return files;
  }

  // Makes firmware.elf.
  ProcessResult link(const Words& command, const std::string& target, const Words& libraries, const std::string& main,
                     const Words& further_files = {}) const {
    const Path example = source_path("examples/firmware");
    write_file(path("main.c"), bytes_of(main));
    Words objects = compile(command + Words{"-I", example},
                            {path("main.c"), example / "startup.c", example / "console.c"}, "objects");
    for (const std::string& name : libraries) objects = objects + compile(command, sources_of(name), "objects/" + name);
    return call(compiler("gcc", target) + objects + further_files +
                Words{"-nostartfiles", "-T", example / "an547.ld", "-o", "firmware.elf"});
  }

  // Gives what the firmware prints.
  std::string run(int exit_code = 0, const Words& qemu_options = {}) const {
    const ProcessResult result = call(Words{"qemu-system-arm", "-M", "mps3-an547", "-display", "none", "-monitor",
                                            "none", "-serial", "none", "-semihosting", "-kernel", "firmware.elf"} +
                                      qemu_options);
    EXPECT_EQ(result.exit_code, exit_code) << result.errors;
    return result.errors;
  }

  // The same, but it ends at an access that the target would fault on for its alignment.
  std::string run_checking_alignment(const std::string& target, int exit_code = 0) const {
    const Path plugin = ptekit_program().parent_path() / "../tests/libalignment_check.so";
    return run(exit_code, {"-plugin", plugin.string() + (parse_target(target).features().thumb2 ? "" : ",strict=on")});
  }

  // Of a macro in a library's header.
  uint32_t stated(const std::string& name, const std::string& macro) const {
    const std::string header = read_text(path(name) / (name + ".h"));
    return std::stoul(header.substr(header.find("#define " + macro + " ")).substr(macro.size() + 9));
  }

  ElfFile elf() const { return read_elf(read_file(path("firmware.elf")).bytes); }

 private:
  const TemporaryFolder folder_;
};

}  // namespace ptekit::testing
