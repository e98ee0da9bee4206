# A Raspberry Pi Pico that tests a model, times it, and prints to its UART:
#
#   cmake -S . -B build -DPICO_SDK_PATH=/path/to/pico-sdk [-DPICO_BOARD=pico2]
#   cmake --build build
cmake_minimum_required(VERSION 3.20)
include("${PICO_SDK_PATH}/pico_sdk_init.cmake")
project(gestures LANGUAGES C CXX ASM)
pico_sdk_init()

# The hints are for this folder's place in an installation and in a checkout.
find_package(ptekit REQUIRED HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../.." "${CMAKE_CURRENT_LIST_DIR}/../../build"
  NO_CMAKE_FIND_ROOT_PATH)

add_executable(gestures main.c)
target_link_libraries(gestures pico_stdlib)
pico_add_extra_outputs(gestures)

if(PICO_RP2040)
  set(core cortex-m0plus)
else()
  set(core cortex-m33)
endif()
set(data "${ptekit_DATA_DIR}/examples/gestures")
ptekit_add_model(gestures MODEL "${data}/gestures.tflite" TARGET ${core}
  INPUT "${data}/in.npy" EXPECT "${data}/out.npy")
