# The FMUs of the tests: one library, packed with a description of each specimen in each version.
add_library(specimen MODULE specimen/functions.c specimen/instance.c specimen/models.c)
set_target_properties(specimen PROPERTIES PREFIX "" SUFFIX ${CMAKE_SHARED_LIBRARY_SUFFIX})
target_link_libraries(specimen PRIVATE m)
add_executable(describe_specimen specimen/describe.c specimen/models.c)
target_include_directories(specimen PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(describe_specimen PRIVATE ${PROJECT_SOURCE_DIR})

string(TOLOWER ${CMAKE_SYSTEM_NAME} system)
string(REPLACE arm64 aarch64 processor ${CMAKE_SYSTEM_PROCESSOR})
set(platform2 ${system}64)
set(platform3 ${processor}-${system})

foreach(fmu ball2 ball3 lag2 lag3 lag-plain2 lag-plain3 stair2 stair3 echo2 echo3 wheel2 wheel3
            vector3 follower2 follower3 reaction2 reaction3 tiny3 coarse3 coarse-secret3 witness2
            witness3)
  string(REGEX MATCH "(.*)(.)$" parts ${fmu})
  set(binaries ${fmu}/binaries/${platform${CMAKE_MATCH_2}})
  add_custom_command(
    OUTPUT ${fmu}.fmu
    COMMAND ${CMAKE_COMMAND} -E make_directory ${binaries} ${fmu}/resources
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:specimen> ${binaries}
    COMMAND ${CMAKE_COMMAND} -E echo a > ${fmu}/resources/letter.txt
    COMMAND describe_specimen ${CMAKE_MATCH_1} ${CMAKE_MATCH_2} > ${fmu}/modelDescription.xml
    COMMAND ${CMAKE_COMMAND} -E chdir ${fmu} ${CMAKE_COMMAND} -E tar cf ../${fmu}.fmu --format=zip
            modelDescription.xml binaries resources
    DEPENDS specimen describe_specimen)
  list(APPEND fmus ${fmu}.fmu)
endforeach()
add_custom_target(specimens ALL DEPENDS ${fmus})

add_dependencies(test_fmu_models specimens)
target_compile_definitions(test_fmu_models PRIVATE FMUS="${CMAKE_CURRENT_BINARY_DIR}/")
