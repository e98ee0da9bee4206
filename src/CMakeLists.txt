ptekit_layer(base USES ${fmt_library} ${xxhash_library} Threads::Threads)
set_source_files_properties(base/install.cpp PROPERTIES COMPILE_DEFINITIONS PTEKIT_VERSION="${PROJECT_VERSION}")

ptekit_layer(graph HOT USES ptekit_base)

include("${PROJECT_SOURCE_DIR}/cmake/schemas.cmake")
ptekit_layer(format USES ptekit_graph)
target_link_libraries(ptekit_format PRIVATE ptekit_wire elf ${minizip_library} z ${exif_library} ${inih_library}
  ${stb_library} ${csv_library} ${CMAKE_DL_LIBS})
target_compile_features(ptekit_format PUBLIC cxx_std_20)
add_library(ptekit::reader ALIAS ptekit_format)

# The device runtime, built natively for the host target and for constant folding.
file(GLOB runtime_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/device/runtime/*.cpp"
  "${PROJECT_SOURCE_DIR}/device/ethosu/*.cpp")
include("${PROJECT_SOURCE_DIR}/cmake/image_version.cmake")
add_library(ptekit_device STATIC ${runtime_sources})
# In one unit with the driver, the runtime's weak reference to it would be a warning.
set_target_properties(ptekit_device PROPERTIES UNITY_BUILD OFF)
add_dependencies(ptekit_device ptekit_image_version)
target_include_directories(ptekit_device PUBLIC "${PROJECT_SOURCE_DIR}/device" "${PROJECT_SOURCE_DIR}/device/include"
  "${image_version_folder}")

ptekit_layer(ir USES ptekit_graph)
ptekit_layer(frontend USES ptekit_format ptekit_ir ptekit_target)
ptekit_layer(image HOT USES ptekit_device ptekit_ir ptekit_target)
ptekit_layer(backend HOT USES ptekit_image)
ptekit_layer(passes USES ptekit_ir)
target_link_libraries(ptekit_passes PRIVATE ptekit_backend) # to fold constants with the kernels that ship
ptekit_layer(compile HOT USES ptekit_backend ptekit_frontend ptekit_passes)

ptekit_layer(target USES ptekit_base)
target_link_libraries(ptekit_target PRIVATE ${toml_library})
ptekit_layer(firmware USES ptekit_compile ptekit_target)
ptekit_layer(npu HOT USES ptekit_format)

ptekit_layer(timing HOT USES ptekit_npu ptekit_target)
add_library(ptekit_qemu_tracer MODULE timing/plugin/main.cpp)
ptekit_give_headers(ptekit_qemu_tracer timing)
set_target_properties(ptekit_qemu_tracer PROPERTIES PREFIX "" OUTPUT_NAME qemu-tracer CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/ptekit")
target_compile_options(ptekit_qemu_tracer PRIVATE -O2) # it runs for each access, in every type of build
add_dependencies(ptekit_timing ptekit_qemu_tracer)

ptekit_layer(analyse USES ptekit_compile ptekit_npu)
ptekit_layer(sim USES ptekit_analyse ptekit_firmware ptekit_timing)
target_link_libraries(ptekit_sim PRIVATE ${pugixml_library})

ptekit_layer(export USES ptekit_target)
target_link_libraries(ptekit_export PRIVATE nlohmann_json::nlohmann_json)

ptekit_layer(driver USES ptekit_export ptekit_sim nlohmann_json::nlohmann_json)

ptekit_layer(report USES ptekit_driver)
target_link_libraries(ptekit_report PRIVATE ${pugixml_library})
include("${PROJECT_SOURCE_DIR}/cmake/embed.cmake")
ptekit_embed(ptekit_report profile_page_style report/profile/page/profile.css)
ptekit_embed(ptekit_report profile_page_charts report/profile/page/charts.js)
ptekit_embed(ptekit_report profile_page_script report/profile/page/profile.js)

ptekit_layer(cli USES ptekit_report)
target_link_libraries(ptekit_cli PRIVATE CLI11::CLI11)

# A second unit would compile the JSON library's templates again.
set_target_properties(ptekit_driver ptekit_report ptekit_cli PROPERTIES UNITY_BUILD_BATCH_SIZE 0)

add_executable(ptekit cli/main.cpp)
target_link_libraries(ptekit PRIVATE ptekit_cli)
add_custom_command(TARGET ptekit POST_BUILD
  COMMAND "${CMAKE_COMMAND}" -E create_symlink ptekit "$<TARGET_FILE_DIR:ptekit>/pteinspect"
  VERBATIM)
