# Writes OUTPUT, a C array called NAME that holds FILES one after another.
#
# A page is one file, so its JavaScript modules become one: imports and exports are dropped, and a
# module must follow those whose constants it reads while loading.
foreach(path ${FILES})
  file(READ ${path} part)
  if(path MATCHES "\\.js$")
    string(REGEX REPLACE "\nimport [^;]*;" "" part "${part}")
    string(REPLACE "\nexport " "\n" part "${part}")
    string(REGEX REPLACE "//# sourceMappingURL=[^\n]*" "" part "${part}")
  endif()
  string(APPEND text "${part}")
endforeach()
string(HEX "${text}" bytes)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
file(WRITE ${OUTPUT} "const unsigned char ${NAME}[] = {${bytes}0};\n")
