# MPI is a module of its own, so that the program starts, and installs, without it.
set(module_dir ${CMAKE_INSTALL_LIBDIR}/epicycle)
file(RELATIVE_PATH modules_from_program ${CMAKE_INSTALL_FULL_BINDIR}
     ${CMAKE_INSTALL_FULL_LIBDIR}/epicycle)
set_source_files_properties(cli/launcher.c PROPERTIES
                            COMPILE_DEFINITIONS CLI_MODULE_FOLDER="${modules_from_program}")

if(EPICYCLE_OPTIONAL)
  find_package(MPI COMPONENTS C QUIET)
endif()
if(MPI_C_FOUND)
  add_library(epicycle_mpi MODULE cli/mpi/module.c)
  set_target_properties(epicycle_mpi PROPERTIES PREFIX "" OUTPUT_NAME epicycle-mpi
                        INSTALL_RPATH_USE_LINK_PATH ON)
  target_include_directories(epicycle_mpi PRIVATE include)
  target_link_libraries(epicycle_mpi PRIVATE MPI::MPI_C)
  add_dependencies(epicycle epicycle_mpi)
  install(TARGETS epicycle_mpi DESTINATION ${module_dir} COMPONENT mpi)
endif()
