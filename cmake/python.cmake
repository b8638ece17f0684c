# The library of the Python package: the C API, and what must be done in C to drive it from there.
file(GLOB python_sources CONFIGURE_DEPENDS python/native/*.c)
add_library(epicycle_python MODULE ${python_sources})
target_link_libraries(epicycle_python PRIVATE epicycle_objects)
target_link_options(epicycle_python PRIVATE
                    "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map")
set_target_properties(epicycle_python PROPERTIES OUTPUT_NAME epicycle C_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY python/epicycle)

if(SKBUILD)
  install(TARGETS epicycle_python DESTINATION epicycle COMPONENT python)
  install(TARGETS epicycle DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
  install(TARGETS epicycle_fmu DESTINATION ${SKBUILD_DATA_DIR}/${module_dir} COMPONENT python)
  return()
endif()

# With these links beside it, PYTHONPATH=build/python imports the package as it is being edited.
file(GLOB python_modules CONFIGURE_DEPENDS python/epicycle/*.py python/epicycle/py.typed)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/python/epicycle)
foreach(module ${python_modules})
  get_filename_component(name ${module} NAME)
  file(CREATE_LINK ${module} ${PROJECT_BINARY_DIR}/python/epicycle/${name} SYMBOLIC)
endforeach()
