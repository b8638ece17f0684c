# Writes OUTPUT, a C table of the MoML classes below ROOT.
file(GLOB_RECURSE paths RELATIVE ${ROOT} ${ROOT}/*.xml)
set(index 0)
foreach(path ${paths})
  file(READ ${ROOT}/${path} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND texts "static const unsigned char text${index}[] = {${bytes}0};\n")
  string(APPEND rows "    {\"${path}\", (const char *)text${index}},\n")
  math(EXPR index "${index} + 1")
endforeach()
file(WRITE ${OUTPUT} "#include \"kernel/moml/load.h\"\n${texts}"
     "const epi_library_file epi_library_files[] = {\n${rows}    {NULL, NULL},\n};\n")
