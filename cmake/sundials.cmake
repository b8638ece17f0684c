# Sets `sundials` to the libraries of SUNDIALS (6 or later) and of KLU with its BTF. Static
# archives are preferred: Debian's shared ones bring in Fortran's runtime, PETSc and MPI.
find_path(SUNDIALS_INCLUDE_DIR cvode/cvode.h REQUIRED)
find_path(KLU_INCLUDE_DIR klu.h PATH_SUFFIXES suitesparse REQUIRED)
include_directories(SYSTEM ${SUNDIALS_INCLUDE_DIR} ${KLU_INCLUDE_DIR})

set(sundials_parts cvode kinsol sunlinsolklu)
if(EXISTS ${SUNDIALS_INCLUDE_DIR}/sundials/sundials_core.h)
  list(APPEND sundials_parts core)
endif()
foreach(part ${sundials_parts})
  find_library(SUNDIALS_${part}_LIBRARY NAMES libsundials_${part}.a sundials_${part} REQUIRED)
  list(APPEND sundials ${SUNDIALS_${part}_LIBRARY})
endforeach()
find_library(KLU_LIBRARY klu REQUIRED)
find_library(BTF_LIBRARY btf REQUIRED)
list(APPEND sundials ${KLU_LIBRARY} ${BTF_LIBRARY})

# From version 7, a build for MPI needs it even in serial programs.
file(STRINGS ${SUNDIALS_INCLUDE_DIR}/sundials/sundials_config.h sundials_has_mpi
     REGEX "^#define SUNDIALS_MPI_ENABLED 1")
if(sundials_has_mpi AND "core" IN_LIST sundials_parts)
  find_package(MPI REQUIRED COMPONENTS C)
  include_directories(SYSTEM ${MPI_C_INCLUDE_DIRS})
  list(APPEND sundials ${MPI_C_LIBRARIES})
endif()
list(JOIN sundials " " sundials_flags)
# For the benchmarks' own programs.
file(WRITE ${CMAKE_BINARY_DIR}/sundials.flags
     "-isystem ${KLU_INCLUDE_DIR} -I${SUNDIALS_INCLUDE_DIR} ${sundials_flags}\n")
