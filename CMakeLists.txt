cmake_minimum_required(VERSION 3.18)
project(epicycle VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "Simulator for hybrid systems that runs Ptolemy II models")

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2")
include(GNUInstallDirs)

option(EPICYCLE_OPTIONAL "Use the optional dependencies that are found" ON)
option(EPICYCLE_FUZZ "Build the libFuzzer targets of tests/fuzz; needs clang" OFF)
if(EPICYCLE_FUZZ)
  string(APPEND CMAKE_C_FLAGS
         " -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all")
endif()

# Without contraction, results do not depend on the optimiser or on the processor.
add_compile_options(-Wall -Wextra -Wpedantic -ffp-contract=off -fno-math-errno)
# Tables leave trailing fields zero, and hooks have fixed signatures.
add_compile_options(-Wno-missing-field-initializers -Wno-missing-braces -Wno-unused-parameter)
add_compile_definitions(_XOPEN_SOURCE=700 _DEFAULT_SOURCE)

find_package(LibXml2 REQUIRED)
find_package(GSL REQUIRED)
find_package(Threads REQUIRED)
include(cmake/sundials.cmake)
find_path(PCRE2_INCLUDE_DIR pcre2.h REQUIRED)
find_library(PCRE2_LIBRARY pcre2-8 REQUIRED)
include_directories(SYSTEM ${PCRE2_INCLUDE_DIR})
set(dependencies LibXml2::LibXml2 GSL::gsl ${sundials} ${PCRE2_LIBRARY} Threads::Threads m ${CMAKE_DL_LIBS})

# The library is compiled once, for the program and for both of its own forms.
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS
     kernel/*.c directors/*.c actors/*.c output/*.c api/*.c)
file(GLOB_RECURSE library_classes CONFIGURE_DEPENDS library/*.xml)
add_custom_command(
  OUTPUT library_files.c
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/library -DOUTPUT=library_files.c -P
          ${PROJECT_SOURCE_DIR}/cmake/embed_library.cmake
  DEPENDS ${library_classes} cmake/embed_library.cmake)
add_library(epicycle_objects OBJECT ${library_sources} library_files.c)
set_target_properties(epicycle_objects PROPERTIES POSITION_INDEPENDENT_CODE ON
                      C_VISIBILITY_PRESET hidden)
target_include_directories(epicycle_objects PUBLIC ${PROJECT_SOURCE_DIR} include)
target_link_libraries(epicycle_objects PUBLIC ${dependencies})
set_source_files_properties(api/registry.c PROPERTIES
                            COMPILE_DEFINITIONS EPI_VERSION="${PROJECT_VERSION}")

# libzip is loaded when an FMU is opened, so that no other run waits for it or needs it.
find_path(LIBZIP_INCLUDE_DIR zip.h)
find_library(LIBZIP_LIBRARY zip)
if(EPICYCLE_OPTIONAL AND LIBZIP_INCLUDE_DIR AND LIBZIP_LIBRARY)
  get_filename_component(libzip ${LIBZIP_LIBRARY} REALPATH)
  string(REGEX REPLACE "^.*/(libzip\\.so\\.[0-9]+).*$" "\\1" libzip ${libzip})
  set_source_files_properties(actors/fmu/archive.c PROPERTIES
    COMPILE_DEFINITIONS EPI_LIBZIP="${libzip}" INCLUDE_DIRECTORIES ${LIBZIP_INCLUDE_DIR})
endif()

add_library(epicycle_static STATIC $<TARGET_OBJECTS:epicycle_objects>)
target_link_libraries(epicycle_static PUBLIC ${dependencies})
add_library(epicycle_shared SHARED $<TARGET_OBJECTS:epicycle_objects>)
target_link_libraries(epicycle_shared PRIVATE ${dependencies})
target_link_options(epicycle_shared PRIVATE
                    "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map")
set_target_properties(epicycle_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                      EXPORT_NAME epicycle)
set_target_properties(epicycle_static PROPERTIES EXPORT_NAME static)
add_library(epicycle::epicycle ALIAS epicycle_shared)
foreach(form static shared)
  set_target_properties(epicycle_${form} PROPERTIES OUTPUT_NAME epicycle)
  target_include_directories(epicycle_${form} INTERFACE
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR};${PROJECT_SOURCE_DIR}/include>")
endforeach()

# The program holds the whole library and exports its API, which is what plugins call.
file(GLOB program_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(epicycle ${program_sources})
set_target_properties(epicycle PROPERTIES ENABLE_EXPORTS ON C_VISIBILITY_PRESET hidden)
target_link_libraries(epicycle PRIVATE epicycle_objects)

include(cmake/web.cmake)
include(cmake/mpi.cmake)
include(cmake/fmi.cmake)
include(cmake/python.cmake)
include(cmake/install.cmake)

option(BUILD_TESTING "Build the tests, if CUnit is found" ON)
find_library(CUNIT_LIBRARY cunit)
if(BUILD_TESTING AND CUNIT_LIBRARY)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
