# Builds the test runner for a model, as ptekit_runner.elf in the build directory:
#
#   cmake -S <this folder> -B b -DPTEKIT_MODEL=m.pte -DPTEKIT_TARGET=cortex-m4 && cmake --build b
#
# `ptekit build` drives this same project.
cmake_minimum_required(VERSION 3.22)

set(PTEKIT_MODEL "" CACHE FILEPATH "The .pte or .bpte file")
set(PTEKIT_DATA "" CACHE FILEPATH "A .ptd file with the model's weights")
set(PTEKIT_TARGET "" CACHE STRING "A target that 'ptekit targets' lists; an Ethos-U model names its own")
set(PTEKIT_FLOAT_ABI "" CACHE STRING "soft, softfp or hard")
set(PTEKIT_BOARD "" CACHE STRING "A board's name, or the absolute path of a board file")
set(PTEKIT_TOOLCHAIN "" CACHE STRING "gcc or clang")
set(PTEKIT_METHOD "" CACHE STRING "The one method to compile")
set(PTEKIT_INPUT_SHAPE "" CACHE STRING "A list of input shapes, one entry point each")
set(PTEKIT_IO "" CACHE STRING "float or int8")
set(PTEKIT_OPTIMIZE "" CACHE STRING "balanced, speed, size or ram")
set(PTEKIT_SELECT_OPS "" CACHE STRING "Further operators to link")
set(PTEKIT_ARENA_SIZE "" CACHE STRING "Bytes to reserve for the arena")
set(PTEKIT_PTE_PLACEMENT "" CACHE STRING "elf, or the address of the image")
set(PTEKIT_ATOL "" CACHE STRING "The absolute tolerance of a bundle's cases")
set(PTEKIT_RTOL "" CACHE STRING "The relative tolerance of a bundle's cases")
set(PTEKIT_SYSTEM_CONFIG "" CACHE STRING "Vela's system config, which the model must have")
set(PTEKIT_MEMORY_MODE "" CACHE STRING "The model's memory mode, or what its own name for one stands for")
set(PTEKIT_CONFIG "" CACHE FILEPATH "A Vela .ini file that describes the model's memory mode")
set(PTEKIT_NPU_SCRATCH_SIZE "" CACHE STRING "Bytes to reserve for the NPU's scratch")
option(PTEKIT_EXTERNAL_WEIGHTS "Keep the weights of a Sram_Only model in external memory" OFF)
option(PTEKIT_ZERO_STATE "Start at zero the state for which the file has no initial value" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, Debug or RelWithDebInfo" FORCE)
endif()

# In an installation this folder is share/ptekit/device/runner; in a checkout, `make` puts the program in build/bin.
find_program(PTEKIT_PROGRAM ptekit REQUIRED
  HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../../bin" "${CMAKE_CURRENT_LIST_DIR}/../../build/bin")

set(generated "${CMAKE_BINARY_DIR}/generated")
set(elf "${CMAKE_BINARY_DIR}/ptekit_runner.elf")

# `ptekit build` has compiled the model already, and has written these files itself.
if(NOT DEFINED ENV{PTEKIT_GENERATED})
  if(NOT PTEKIT_MODEL)
    message(FATAL_ERROR "Name a model with -DPTEKIT_MODEL=file.pte")
  endif()
  set(arguments "--build-type=${CMAKE_BUILD_TYPE}")
  foreach(setting DATA TARGET FLOAT_ABI BOARD TOOLCHAIN METHOD INPUT_SHAPE IO SELECT_OPS ARENA_SIZE PTE_PLACEMENT
                  OPTIMIZE ATOL RTOL SYSTEM_CONFIG MEMORY_MODE CONFIG NPU_SCRATCH_SIZE)
    string(TOLOWER "${setting}" flag)
    string(REPLACE "_" "-" flag "${flag}")
    foreach(value IN LISTS PTEKIT_${setting})
      list(APPEND arguments "--${flag}=${value}")
    endforeach()
  endforeach()
  if(PTEKIT_ZERO_STATE)
    list(APPEND arguments --zero-state)
  endif()
  if(PTEKIT_EXTERNAL_WEIGHTS)
    list(APPEND arguments --external-weights)
  endif()
  execute_process(COMMAND "${PTEKIT_PROGRAM}" generate "${PTEKIT_MODEL}" --runner --output "${CMAKE_BINARY_DIR}"
                          ${arguments}
                  RESULT_VARIABLE failed OUTPUT_QUIET)
  if(failed)
    file(REMOVE "${elf}")
    message(FATAL_ERROR "ptekit generate failed for ${PTEKIT_MODEL}")
  endif()
endif()
if(PTEKIT_MODEL)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PTEKIT_PROGRAM}" "${PTEKIT_MODEL}" ${PTEKIT_DATA}
    ${PTEKIT_CONFIG})
  if(IS_ABSOLUTE "${PTEKIT_BOARD}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PTEKIT_BOARD}")
  endif()
endif()

include("${generated}/toolchain.cmake")
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(CMAKE_CXX_COMPILER_FORCED ON)
set(CMAKE_CXX_FLAGS "" CACHE STRING "") # CXXFLAGS in the environment are meant for the host
project(ptekit_runner LANGUAGES CXX)

set(CMAKE_CXX_FLAGS_RELEASE -O2)
set(CMAKE_CXX_FLAGS_RELWITHDEBINFO "-O2 -g")
set(CMAKE_CXX_FLAGS_DEBUG "-Og -g")
add_compile_options(${ptekit_target_flags} -Wall -Wextra -Werror=vla)
add_subdirectory("${generated}/model" model)

# The linker script tells the runner's code from the model's by this target's name.
add_executable(linked_runner boot_headers.cpp cases.cpp console.cpp core.cpp harness.cpp job.cpp records.cpp
  register_steps.cpp semihosting.cpp startup.cpp ${ptekit_npu_source} "${generated}/image.o")
if(ptekit_setup_source)
  # The C++ compiler is the only one, so it is told the language. Beside the runner's objects, this counts as one of them.
  set(setup_object "${CMAKE_BINARY_DIR}/CMakeFiles/linked_runner.dir/board_setup.o")
  add_custom_command(OUTPUT "${setup_object}"
    COMMAND "${CMAKE_CXX_COMPILER}" ${ptekit_target_flags} ${ptekit_setup_language} -O2 -g -ffreestanding
            -ffunction-sections -fdata-sections -c "${ptekit_setup_source}" -o "${setup_object}"
    DEPENDS "${ptekit_setup_source}" VERBATIM)
  target_sources(linked_runner PRIVATE "${setup_object}")
endif()
target_compile_options(linked_runner PRIVATE -std=c++17 -ffreestanding -fno-exceptions -fno-rtti -fno-jump-tables
  -fno-unwind-tables -ffunction-sections -fdata-sections)
target_link_libraries(linked_runner PRIVATE ptekit_model --start-group ${ptekit_libraries} --end-group)
set_target_properties(linked_runner PROPERTIES LINK_DEPENDS "${generated}/runner.ld")

# The linker is run directly, so that a new model starts no compiler at all.
set(CMAKE_CXX_LINK_EXECUTABLE "\"${ptekit_linker}\" -T generated/runner.ld --gc-sections --no-check-sections -n \
-z noexecstack -Map=ptekit_runner.map <OBJECTS> <LINK_LIBRARIES> -o <TARGET>")

# Only firmware that has passed the audit and fits the board gets the documented name.
add_custom_command(OUTPUT "${elf}"
  COMMAND "${CMAKE_COMMAND}" -E rm -f "${elf}"
  COMMAND "${PTEKIT_PROGRAM}" audit "$<TARGET_FILE:linked_runner>" --finish "${elf}"
  DEPENDS linked_runner VERBATIM)
add_custom_target(ptekit_runner ALL DEPENDS "${elf}")
