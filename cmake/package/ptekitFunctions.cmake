# ptekit_add_model() and ptekit_add_test(). A keyword stands for the flag of its name: FLOAT_ABI for --float-abi.

# Turns the caller's parsed arguments into `command`, and lists in `files` what that reads.
function(_ptekit_command caller subcommand)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    list(GET arg_UNPARSED_ARGUMENTS 0 unknown)
    message(FATAL_ERROR "${caller}: unknown argument '${unknown}'; other flags of ptekit go after OPTIONS")
  endif()
  if(NOT DEFINED arg_MODEL)
    message(FATAL_ERROR "${caller}: name a .pte, .bpte, .tflite, .pt2 or .py file after MODEL")
  endif()
  # An empty variable must not quietly select the default core.
  if("TARGET" IN_LIST arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "${caller}: TARGET has no value; 'ptekit targets' lists them")
  endif()

  set(file_keywords MODEL DATA INPUT EXPECT SAMPLES LABELS DEPENDS)
  if(arg_BOARD MATCHES "/|\\.toml$")
    list(APPEND file_keywords BOARD)
  endif()
  set(files "")
  foreach(keyword IN LISTS file_keywords)
    set(paths "")
    foreach(path IN LISTS arg_${keyword})
      cmake_path(ABSOLUTE_PATH path NORMALIZE)
      list(APPEND paths "${path}")
      string(REGEX REPLACE "(\\.npz|\\.csv):[^/]*$" "\\1" file "${path}") # FILE.npz:NAME is one of its arrays
      list(APPEND files "${file}")
    endforeach()
    set(arg_${keyword} "${paths}")
  endforeach()

  get_property(command GLOBAL PROPERTY ptekit_program)
  list(APPEND command ${subcommand} "${arg_MODEL}")
  foreach(keyword TARGET BOARD FLOAT_ABI METHOD IO OPTIMIZE ATOL RTOL DATA INPUT_SHAPE INPUT EXPECT ${ARGN})
    string(TOLOWER "${keyword}" flag)
    string(REPLACE "_" "-" flag "${flag}")
    foreach(value IN LISTS arg_${keyword})
      list(APPEND command "--${flag}=${value}")
    endforeach()
  endforeach()
  list(APPEND command ${arg_OPTIONS})
  set(command "${command}" PARENT_SCOPE)
  set(files "${files}" PARENT_SCOPE)
endfunction()

# Makes `library` wait for a check that `files` are still the ones that it was generated from.
function(_ptekit_watch library record files)
  set(hashes "")
  foreach(file IN LISTS files)
    if(NOT EXISTS "${file}" OR IS_DIRECTORY "${file}")
      message(FATAL_ERROR "ptekit_add_model: there is no file ${file}; it must exist when CMake runs")
    endif()
    file(SHA1 "${file}" hash)
    string(APPEND hashes "${hash}${file}\n")
  endforeach()
  file(WRITE "${record}" "${hashes}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files} "${record}")
  add_custom_target(${library}_check
    COMMAND "${CMAKE_COMMAND}" "-DRECORD=${record}" -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/ptekitCheckInputs.cmake"
    COMMENT "Checking that ${library} is up to date" VERBATIM)
endfunction()

# Only ptekit knows what a script imports or loads. So every build asks it for the library again, which is quick while
# its export holds, and stops if the answer is another: the build has by then judged which files to compile.
function(_ptekit_watch_export library folder command)
  list(JOIN command "]==] [==[" words)
  file(WRITE "${folder}.cmake" "set(folder [==[${folder}]==])
set(command [==[${words}]==])
include([==[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/ptekitCheckExport.cmake]==])\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${folder}.cmake")
  add_custom_command(TARGET ${library}_check POST_BUILD COMMAND "${CMAKE_COMMAND}" -P "${folder}.cmake"
    WORKING_DIRECTORY "${CMAKE_BINARY_DIR}" VERBATIM)
endfunction()

# The library is generated while CMake runs, since the model decides which source files it has.
function(ptekit_add_model target)
  cmake_parse_arguments(PARSE_ARGV 1 arg SELF_TEST
    "MODEL;TARGET;BOARD;FLOAT_ABI;METHOD;IO;OPTIMIZE;MAX_RAM;ATOL;RTOL;NAME"
    "DATA;INPUT_SHAPE;INPUT;EXPECT;OPTIONS;SECTION;DEPENDS")
  if(NOT TARGET "${target}")
    message(FATAL_ERROR "ptekit_add_model: '${target}' is not a target; call add_executable() or add_library() first")
  endif()
  if(NOT DEFINED arg_NAME)
    set(arg_NAME model)
  endif()
  if(NOT arg_NAME MATCHES "^[A-Za-z][A-Za-z0-9_]*$")
    message(FATAL_ERROR "ptekit_add_model: the NAME '${arg_NAME}' must be a C identifier that starts with a letter")
  endif()
  set(ptekit_library_target ptekit_${target}_${arg_NAME}) # the generated project reads this
  if(TARGET ${ptekit_library_target})
    message(FATAL_ERROR "ptekit_add_model: ${target} has a model called '${arg_NAME}'; give this one another NAME")
  endif()
  if(arg_SELF_TEST)
    list(APPEND arg_OPTIONS --self-test)
  endif()
  _ptekit_command(ptekit_add_model generate NAME SECTION MAX_RAM)

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/ptekit-models/${target}/${arg_NAME}")
  list(GET command 0 program)
  _ptekit_watch(${ptekit_library_target} "${folder}.inputs" "${program};${files}")
  if(arg_MODEL MATCHES "\\.py$")
    _ptekit_watch_export(${ptekit_library_target} "${folder}" "${command}")
  endif()
  message(STATUS "ptekit: generating ${arg_NAME} for ${target}")
  execute_process(COMMAND ${command} "--output=${folder}" WORKING_DIRECTORY "${CMAKE_BINARY_DIR}"
    RESULT_VARIABLE failed OUTPUT_QUIET)
  if(failed)
    message(FATAL_ERROR "ptekit_add_model: ptekit could not generate ${arg_MODEL}; its reason is above")
  endif()

  add_subdirectory("${folder}" "${folder}.build")
  add_dependencies(${ptekit_library_target} ${ptekit_library_target}_check)
  # Many projects choose the core on the firmware's target alone.
  target_compile_options(${ptekit_library_target} PRIVATE
    "$<FILTER:$<TARGET_PROPERTY:${target},COMPILE_OPTIONS>,INCLUDE,^(SHELL:)?(-m(cpu=|arch=|fpu=|float-abi=|thumb)|--target=)>")

  # Linked as a target, the library would make CMake link firmware in C with the C++ runtime library. The properties go
  # with either form of target_link_libraries(). Some float operators call the C math library.
  set(archives "$<TARGET_FILE:${ptekit_library_target}>" m)
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${archives})
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${archives})
  add_dependencies(${target} ${ptekit_library_target})
  target_include_directories(${target} PUBLIC "$<TARGET_PROPERTY:${ptekit_library_target},INTERFACE_INCLUDE_DIRECTORIES>")
endfunction()

function(ptekit_add_test)
  set(keywords TOOLCHAIN CLOCK MAX_FLASH MAX_RAM MAX_CYCLES MAX_LATENCY MAX_INSTRUCTIONS LABELS MIN_ACCURACY)
  cmake_parse_arguments(PARSE_ARGV 0 arg ""
    "MODEL;TARGET;BOARD;FLOAT_ABI;METHOD;IO;OPTIMIZE;ATOL;RTOL;NAME;${keywords}"
    "DATA;INPUT_SHAPE;INPUT;EXPECT;SAMPLES;OPTIONS")
  if(NOT DEFINED arg_NAME AND DEFINED arg_UNPARSED_ARGUMENTS)
    list(POP_FRONT arg_UNPARSED_ARGUMENTS arg_NAME)
    if(arg_UNPARSED_ARGUMENTS STREQUAL "")
      unset(arg_UNPARSED_ARGUMENTS)
    endif()
  endif()
  if(NOT DEFINED arg_NAME)
    message(FATAL_ERROR "ptekit_add_test: the first argument names the test")
  endif()
  if("MIN_ACCURACY" IN_LIST arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "ptekit_add_test: MIN_ACCURACY has no value")
  endif()
  if(DEFINED arg_SAMPLES)
    _ptekit_command(ptekit_add_test evaluate SAMPLES ${keywords})
  else()
    _ptekit_command(ptekit_add_test run ${keywords})
  endif()
  add_test(NAME "${arg_NAME}" COMMAND ${command} WORKING_DIRECTORY "${CMAKE_BINARY_DIR}")
endfunction()
