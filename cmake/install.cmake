# What `cmake --install` puts in place, and the Debian package of it.
include(CMakePackageConfigHelpers)

install(TARGETS epicycle)
install(TARGETS epicycle_shared epicycle_static EXPORT epicycle
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/epicycle TYPE INCLUDE)
install(DIRECTORY models DESTINATION ${CMAKE_INSTALL_DATADIR}/epicycle OPTIONAL)
install(DIRECTORY docs examples TYPE DOC)
install(FILES LICENSE README.md TYPE DOC OPTIONAL)

# All that is installed, without the tests.
add_custom_target(product)
add_dependencies(product epicycle epicycle_shared epicycle_static)

# The program writes its own manual page and completion, from the tables that it parses by.
if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(
    OUTPUT epicycle.1 epicycle.bash
    COMMAND epicycle help --man > epicycle.1
    COMMAND epicycle help --completion > epicycle.bash
    DEPENDS epicycle)
  add_custom_target(manual ALL DEPENDS epicycle.1 epicycle.bash)
  add_dependencies(product manual)
  install(FILES ${PROJECT_BINARY_DIR}/epicycle.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${PROJECT_BINARY_DIR}/epicycle.bash RENAME epicycle
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()

# Both kinds of package file find the tree from where they lie, so it may be moved.
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/epicycle)
install(EXPORT epicycle NAMESPACE epicycle:: FILE epicycle-targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(epicycle-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/epicycle-config.cmake ${PROJECT_BINARY_DIR}/epicycle-config-version.cmake
        DESTINATION ${package_dir})
file(RELATIVE_PATH includedir_from_libdir ${CMAKE_INSTALL_FULL_LIBDIR}
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/epicycle.pc.in epicycle.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/epicycle.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
# The MPI module is left out, or the package could not be installed without that MPI.
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};${PROJECT_NAME};Unspecified;/")
set(CPACK_PACKAGE_CONTACT "The Epicycle project")
set(CPACK_PACKAGE_DESCRIPTION "The program, its C library and headers, and example models.
It has no MPI module, which must suit a cluster's own MPI: build from source for that.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libmicrohttpd12, graphviz, librsvg2-2, libzip4 | libzip4t64 | libzip5")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
