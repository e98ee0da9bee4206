# What an installation holds. The build tree mirrors it with links, so it works as one: the program finds its data at
# ../share/ptekit and its QEMU plugin at ../lib/ptekit, and find_package() finds the program from share/cmake/ptekit.
# These places are therefore fixed.
include(CMakePackageConfigHelpers)

install(TARGETS ptekit RUNTIME DESTINATION bin)
install(TARGETS ptekit_qemu_tracer LIBRARY DESTINATION lib/ptekit)
if(SKBUILD)
  install(PROGRAMS python/pteinspect DESTINATION bin)
else()
  install(FILES "${PROJECT_BINARY_DIR}/bin/pteinspect" DESTINATION bin)
endif()

file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/ptekit")
foreach(folder boards device examples python)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${PROJECT_BINARY_DIR}/share/ptekit/${folder}" SYMBOLIC)
  install(DIRECTORY ${folder} DESTINATION share/ptekit
    REGEX "/(__pycache__|build|ptekit-build|\\.[a-z]+_cache|[^/]+\\.egg-info)$" EXCLUDE)
endforeach()

set(package_folder "${PROJECT_BINARY_DIR}/share/cmake/ptekit")
write_basic_package_version_file("${package_folder}/ptekitConfigVersion.cmake"
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
file(GLOB package_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/cmake/package/*")
foreach(file IN LISTS package_files)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK "${file}" "${package_folder}/${name}" SYMBOLIC)
endforeach()
install(FILES ${package_files} "${package_folder}/ptekitConfigVersion.cmake" DESTINATION share/cmake/ptekit)

# The program writes its own man page. One from an earlier installation may belong to root.
install(CODE "file(REMOVE [==[${PROJECT_BINARY_DIR}/ptekit.1]==])
  execute_process(COMMAND [==[$<TARGET_FILE:ptekit>]==] man-page OUTPUT_FILE [==[${PROJECT_BINARY_DIR}/ptekit.1]==]
    COMMAND_ERROR_IS_FATAL ANY)")
install(FILES "${PROJECT_BINARY_DIR}/ptekit.1" packaging/pteinspect.1 DESTINATION share/man/man1)
install(FILES packaging/completions/_ptekit DESTINATION share/zsh/site-functions)
foreach(program ptekit pteinspect)
  install(FILES packaging/completions/ptekit.bash DESTINATION share/bash-completion/completions RENAME ${program})
  install(FILES packaging/completions/ptekit.fish DESTINATION share/fish/vendor_completions.d RENAME ${program}.fish)
endforeach()

install(FILES README.md CHANGELOG.md LICENSE NOTICE DESTINATION share/doc/ptekit)
install(DIRECTORY docs DESTINATION share/doc/ptekit)

# Parts of these are compiled into the program, and their licences ask for their notices to go with it.
foreach(package libcli11-dev libcsv-dev libexif-dev libflatbuffers-dev libfmt-dev libinih-dev libminizip-dev libpugixml-dev
    libstb-dev libtomlplusplus-dev libxxhash-dev nlohmann-json3-dev rapidjson-dev)
  if(EXISTS /usr/share/doc/${package}/copyright)
    file(REAL_PATH /usr/share/doc/${package}/copyright notice)
    install(FILES "${notice}" DESTINATION share/doc/ptekit/notices RENAME ${package})
  endif()
endforeach()
install(FILES /usr/share/common-licenses/LGPL-2.1 DESTINATION share/doc/ptekit/notices OPTIONAL) # libcsv's and libexif's
