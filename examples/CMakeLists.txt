# Builds the examples against an installed Epicycle: cmake -S examples -B build-examples
cmake_minimum_required(VERSION 3.18)
project(epicycle_examples C)

if(NOT TARGET epicycle::epicycle)
  find_package(epicycle REQUIRED)
endif()

add_executable(embed embed.c)
target_link_libraries(embed PRIVATE epicycle::epicycle)

# A plugin needs only the headers: the program that loads it has the library.
add_library(tank MODULE tank.c)
set_target_properties(tank PROPERTIES PREFIX "")
target_include_directories(tank PRIVATE
  $<TARGET_PROPERTY:epicycle::epicycle,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(tank PRIVATE m)
