# src/ is on no include path. Each of its folders has one of its own in the build tree, which holds only a link to that
# folder. So "graph/tensor.h" is found only by a target that links ptekit_graph, directly or through another layer.
function(ptekit_give_headers target)
  foreach(folder IN LISTS ARGN)
    # Under a "src" too, by which .clang-tidy knows the project's headers.
    set(root "${PROJECT_BINARY_DIR}/src/headers/${folder}")
    file(MAKE_DIRECTORY "${root}")
    file(CREATE_LINK "${PROJECT_SOURCE_DIR}/src/${folder}" "${root}/${folder}" SYMBOLIC)
    target_include_directories(${target} PUBLIC "${root}")
  endforeach()
endfunction()

# ptekit_layer(<folder> [HOT] [USES <library>...])
#
# Makes the library ptekit_<folder> from every source under src/<folder>. It sees the headers of the layers that it
# names, and of those that they use. Only a HOT one, in which long runs spend their time, is optimised in full: -O1
# compiles in half the time.
function(ptekit_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg HOT "" "USES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/${name}/*.cpp")
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(ptekit_${name} STATIC ${sources})
  ptekit_give_headers(ptekit_${name} ${name})
  target_link_libraries(ptekit_${name} PUBLIC ${arg_USES})
  if(NOT arg_HOT AND CMAKE_CXX_FLAGS_RELEASE MATCHES "-O[23]")
    target_compile_options(ptekit_${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
endfunction()
