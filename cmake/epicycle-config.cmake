# Gives epicycle::epicycle, the shared library, and epicycle::static. Only the latter needs these.
find_package(LibXml2 QUIET)
find_package(GSL QUIET)
find_package(Threads QUIET)
include(${CMAKE_CURRENT_LIST_DIR}/epicycle-targets.cmake)
