cmake_minimum_required(VERSION 3.16)
project(epicycle VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2")

# Without contraction, results do not depend on the optimiser or on the processor.
add_compile_options(-Wall -Wextra -Wpedantic -ffp-contract=off -fno-math-errno)
# Tables leave trailing fields zero, and hooks have fixed signatures.
add_compile_options(-Wno-missing-field-initializers -Wno-unused-parameter)
add_compile_definitions(_XOPEN_SOURCE=700 _DEFAULT_SOURCE)

find_package(LibXml2 REQUIRED)
find_package(GSL REQUIRED)
find_package(Threads REQUIRED)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS
     kernel/*.c directors/*.c actors/*.c output/*.c api/*.c)
file(GLOB_RECURSE library_classes CONFIGURE_DEPENDS library/*.xml)
add_custom_command(
  OUTPUT library_files.c
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/library -DOUTPUT=library_files.c -P
          ${PROJECT_SOURCE_DIR}/cmake/embed_library.cmake
  DEPENDS ${library_classes} cmake/embed_library.cmake)
add_library(epicycle_static STATIC ${library_sources} library_files.c)
set_target_properties(epicycle_static PROPERTIES OUTPUT_NAME epicycle)
target_include_directories(epicycle_static PUBLIC ${PROJECT_SOURCE_DIR} include)
target_link_libraries(epicycle_static PUBLIC LibXml2::LibXml2 GSL::gsl Threads::Threads m
                      ${CMAKE_DL_LIBS})

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
