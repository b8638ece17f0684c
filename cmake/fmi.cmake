# The binary of every exported FMU. The libraries that go along with it will lie beside it.
file(GLOB fmi_sources CONFIGURE_DEPENDS fmi/*.c)
add_library(epicycle_fmu MODULE ${fmi_sources})
set_target_properties(epicycle_fmu PROPERTIES PREFIX "" OUTPUT_NAME epicycle-fmu
                      C_VISIBILITY_PRESET hidden)
target_link_libraries(epicycle_fmu PRIVATE epicycle_objects)
target_link_options(epicycle_fmu PRIVATE "LINKER:--version-script=${PROJECT_SOURCE_DIR}/fmi/exports.map"
                    "LINKER:--disable-new-dtags")
set_target_properties(epicycle_fmu PROPERTIES INSTALL_RPATH "$ORIGIN" BUILD_WITH_INSTALL_RPATH ON)
add_dependencies(epicycle epicycle_fmu)
install(TARGETS epicycle_fmu DESTINATION ${module_dir})
set_source_files_properties(api/fmu/write.c PROPERTIES COMPILE_DEFINITIONS
  "_GNU_SOURCE;EPI_MODULES=\"${CMAKE_INSTALL_FULL_LIBDIR}/epicycle\";EPI_MODULES_FROM_PROGRAM=\"${modules_from_program}\"")
