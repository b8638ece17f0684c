file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC epicycle_static ${CUNIT_LIBRARY})
target_compile_definitions(test_support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Models stand in the tests as long string literals.
target_compile_options(test_support PUBLIC -Wno-overlength-strings)

# Each test_*.c is a program of its own.
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS test_*.c)
if(NOT libzip)
  list(FILTER test_sources EXCLUDE REGEX /test_fmu_)
endif()
foreach(source ${test_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# Each test_*.sh drives the program; see support/shell.sh.
file(GLOB_RECURSE test_scripts CONFIGURE_DEPENDS test_*.sh)
foreach(script ${test_scripts})
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E env SOURCE_DIR=${PROJECT_SOURCE_DIR}
           BUILD_DIR=${PROJECT_BINARY_DIR} CC=${CMAKE_C_COMPILER} CFLAGS=${CMAKE_C_FLAGS}
           sh ${script})
endforeach()

# Fuzz targets are always compiled, so that they keep up, and linked only on request.
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/fuzz_*.c)
foreach(source ${fuzz_sources})
  get_filename_component(name ${source} NAME_WE)
  if(EPICYCLE_FUZZ)
    add_executable(${name} ${source})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT ${source})
  endif()
  target_link_libraries(${name} PRIVATE epicycle_static)
endforeach()

# Without libzip, only the refusal is tested.
if(libzip)
  add_subdirectory(fmu)
endif()
