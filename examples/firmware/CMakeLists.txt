# Bare-metal firmware with a model in it, for QEMU's mps3-an547 board:
#
#   cmake -S . -B build [-DMODEL=your.pte] [-DCORE=cortex-m55] [-DNPU=ethos-u55-128]
#   cmake --build build --target run
cmake_minimum_required(VERSION 3.20)
set(CMAKE_TOOLCHAIN_FILE "${CMAKE_CURRENT_LIST_DIR}/toolchain.cmake" CACHE FILEPATH "The cross compiler")
set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release, RelWithDebInfo or MinSizeRel")
project(firmware LANGUAGES C)

# The hints are for this folder's place in an installation and in a checkout.
find_package(ptekit REQUIRED HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../.." "${CMAKE_CURRENT_LIST_DIR}/../../build")

set(NPU "" CACHE STRING "The Ethos-U that the model is compiled for, if any")
if(NPU)
  # This is examples/gestures after `vela --accelerator-config ethos-u55-128`.
  set(usual_model "${CMAKE_CURRENT_LIST_DIR}/gestures_vela.tflite")
  set(usual_data "${ptekit_DATA_DIR}/examples/gestures")
  set(usual_core cortex-m55)
  set(npu_sources npu.c)
  set(npu_sections npu-scratch=.sram fast-scratch=.sram)
else()
  set(usual_data "${ptekit_DATA_DIR}/examples/ds_cnn")
  set(usual_model "${usual_data}/ds_cnn.pte")
  set(usual_core cortex-m4)
endif()
set(MODEL "${usual_model}" CACHE FILEPATH "A .pte, .bpte or .tflite file, or a .py or .pt2 to export")
set(CORE ${usual_core} CACHE STRING "A Cortex-M that both the compiler and 'ptekit targets' know")
string(JOIN + target ${CORE} ${NPU})
if(MODEL STREQUAL "${usual_model}")
  set(known_answer INPUT "${usual_data}/in.npy" EXPECT "${usual_data}/out.npy")
endif()

if(CORE MATCHES "^cortex-m(0|0plus|3|23)$")
  set(core_flags -mthumb -mcpu=${CORE} -mfloat-abi=soft)
else()
  set(core_flags -mthumb -mcpu=${CORE} -mfloat-abi=hard)
endif()

add_executable(firmware console.c main.c startup.c ${npu_sources})
target_compile_options(firmware PRIVATE ${core_flags} -Wall -Wextra)
target_link_options(firmware PRIVATE ${core_flags} -nostartfiles "-T${CMAKE_CURRENT_SOURCE_DIR}/an547.ld"
  LINKER:--gc-sections)
set_target_properties(firmware PROPERTIES SUFFIX .elf LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/an547.ld")

# Gives main.c its model.h. The linker script puts these sections in the board's large memories.
ptekit_add_model(firmware MODEL "${MODEL}" TARGET ${target} SELF_TEST ${known_answer}
  SECTION image=.external self-test=.external arena=.sram state=.sram ${npu_sections})

set(simulate ptekit::ptekit simulate "$<TARGET_FILE:firmware>" --target ${target})
add_custom_target(run COMMAND ${simulate} DEPENDS firmware USES_TERMINAL VERBATIM)

enable_testing()
ptekit_add_test(model MODEL "${MODEL}" TARGET ${target} ${known_answer})
add_test(NAME firmware COMMAND ${simulate})
