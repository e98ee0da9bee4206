# ptekit_layer(<folder> [USES <library>...])
#
# Makes the library ptekit_<folder> from every source under src/<folder>. A layer sees only the layers that it names.
function(ptekit_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/${name}/*.cpp")
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(ptekit_${name} STATIC ${sources})
  target_include_directories(ptekit_${name} PUBLIC "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(ptekit_${name} PUBLIC ${arg_USES})
endfunction()
