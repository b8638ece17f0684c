# Builds the pages' own files, and the chart library if there is one, into the product.

function(embed target name)
  add_custom_command(
    OUTPUT ${name}.c
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} "-DFILES=${ARGN}" -DOUTPUT=${name}.c -P
            ${PROJECT_SOURCE_DIR}/cmake/embed_web.cmake
    DEPENDS ${ARGN} cmake/embed_web.cmake
    VERBATIM)
  target_sources(${target} PRIVATE ${name}.c)
endfunction()

if(EPICYCLE_OPTIONAL)
  find_file(DYGRAPHS dygraph.min.js PATH_SUFFIXES share/javascript/dygraphs)
  find_path(MICROHTTPD_HEADERS microhttpd.h)
endif()

set(web ${PROJECT_SOURCE_DIR}/output/report/web)
file(GLOB modules CONFIGURE_DEPENDS ${web}/modules/*.js)
embed(epicycle_objects epi_page_script ${modules} ${web}/main.js)
embed(epicycle_objects epi_page_style ${web}/page.css)
if(EPICYCLE_OPTIONAL AND DYGRAPHS)
  embed(epicycle_objects epi_chart_library ${DYGRAPHS})
else()
  embed(epicycle_objects epi_chart_library)
endif()

set(view ${PROJECT_SOURCE_DIR}/cli/view)
file(GLOB view_sources CONFIGURE_DEPENDS ${view}/*.c)
target_sources(epicycle PRIVATE ${view_sources})
embed(epicycle view_page ${view}/view.html)
embed(epicycle view_script ${view}/address.js ${view}/fields.js ${view}/view.js)
embed(epicycle view_style ${view}/view.css)
if(EPICYCLE_OPTIONAL AND MICROHTTPD_HEADERS)
  set_source_files_properties(${view}/server.c PROPERTIES COMPILE_DEFINITIONS HAVE_MICROHTTPD
                              INCLUDE_DIRECTORIES ${MICROHTTPD_HEADERS})
endif()
