# Each *_fuzzer.cpp is a libFuzzer program. scripts/fuzz configures, builds and runs them.
set(support "${PROJECT_SOURCE_DIR}/tests/support")
add_library(fuzz_support STATIC
  mutate_program.cpp
  "${support}/int8_cases.cpp"
  "${support}/int8_layer_cases.cpp"
  "${support}/odd_files.cpp"
  "${support}/program_builder.cpp"
  "${support}/pte_writer.cpp"
  "${support}/sample_programs.cpp")
set_source_files_properties(mutate_program.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # it needs libFuzzer
target_include_directories(fuzz_support PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(fuzz_support PUBLIC ptekit_report PRIVATE ptekit_wire)

add_executable(write_seeds write_seeds.cpp)
target_link_libraries(write_seeds PRIVATE fuzz_support)
add_custom_target(fuzzers DEPENDS write_seeds)

file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source IN LISTS fuzzers)
  cmake_path(GET source STEM name)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE fuzz_support)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
endforeach()
