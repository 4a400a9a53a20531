cmake_minimum_required(VERSION 3.25)
project(cncc VERSION 0.1.0 LANGUAGES C CXX)

option(CNCC_WERROR "Treat warnings as errors" OFF)
option(CNCC_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(CNCC_HDF5 "Read and write HDF5 files, if that library is found" ON)
set(CNCC_SANITIZE "" CACHE STRING "Sanitizers for cncc, its runtime and the programs it builds, as for -fsanitize=")

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE -O1) # The compiler spends its time in isl. The runtime sets its own level.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0 CACHE STRING "Sources in one batch of a unity build; 0 for a whole target")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${CNCC_WERROR}>:-Werror>)
if(CNCC_SANITIZE)
  set(sanitizer_options -fsanitize=${CNCC_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
  add_compile_options(${sanitizer_options})
  add_link_options(-fsanitize=${CNCC_SANITIZE})
endif()

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
endif()

# Stops the configuration, naming the package to install, unless the variable `found` is true.
function(cncc_need found debian_package)
  if(NOT ${found})
    message(FATAL_ERROR "A dependency is missing. On Debian, install ${debian_package}, or run ./bootstrap.")
  endif()
endfunction()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
cncc_need(MPI_CXX_FOUND libopenmpi-dev)
cncc_need(MPIEXEC_EXECUTABLE openmpi-bin)
find_package(TBB QUIET)
cncc_need(TBB_FOUND libtbb-dev)
find_package(fmt QUIET)
cncc_need(fmt_FOUND libfmt-dev)
find_package(nlohmann_json QUIET)
cncc_need(nlohmann_json_FOUND nlohmann-json3-dev)
find_package(PkgConfig QUIET)
cncc_need(PKG_CONFIG_FOUND pkg-config)
pkg_check_modules(ZIP QUIET libzip)
cncc_need(ZIP_FOUND libzip-dev)
if(CNCC_HDF5)
  pkg_search_module(HDF5 QUIET hdf5-serial hdf5)
endif()
find_path(ISL_INCLUDE_DIR isl/cpp.h) # conda-forge's isl.pc names a folder that does not exist.
cncc_need(ISL_INCLUDE_DIR libisl-dev)
find_library(ISL_LIBRARY isl)
cncc_need(ISL_LIBRARY libisl-dev)
add_library(isl::isl UNKNOWN IMPORTED)
set_target_properties(isl::isl PROPERTIES IMPORTED_LOCATION ${ISL_LIBRARY}
                                          INTERFACE_INCLUDE_DIRECTORIES ${ISL_INCLUDE_DIR})
find_program(ANTLR4 antlr4)
cncc_need(ANTLR4 antlr4)
find_path(ANTLR4_INCLUDE_DIR antlr4-runtime.h PATH_SUFFIXES antlr4-runtime)
cncc_need(ANTLR4_INCLUDE_DIR libantlr4-runtime-dev)
find_library(ANTLR4_LIBRARY antlr4-runtime)
cncc_need(ANTLR4_LIBRARY libantlr4-runtime-dev)

# How generated code is compiled, apart from -march, and what links after the runtime.
set(CNC_GRAPH_OPTIONS -std=c++20 -O3 -ffp-contract=off -fno-math-errno -fno-trapping-math)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND CNC_GRAPH_OPTIONS -mprefer-vector-width=512)
endif()
list(APPEND CNC_GRAPH_OPTIONS ${sanitizer_options})
# GCC vectorises a row only if it first unrolls the body's loops over its ranges, with a bounds test for each cell.
set(CNC_GCC_OPTIONS --param=max-completely-peeled-insns=4000 --param=max-peel-branches=512
                    --param=max-completely-peel-times=64)
# It must also inline the body's lambdas before that, and leave no marks of where temporaries die inside a branch.
list(APPEND CNC_GCC_OPTIONS --param=early-inlining-insns=100 -fstack-reuse=none)
# A helper that reads a view looks large, until inlining lets its bounds tests fold away.
list(APPEND CNC_GCC_OPTIONS --param=max-inline-insns-auto=1000 --param=max-inline-insns-single=1000)
# Outside loops, GCC 12 fuses complex products in spite of -ffp-contract=off. See cnc/unfused.hpp.
list(APPEND CNC_GCC_OPTIONS -fno-tree-slp-vectorize)
# It copies a row for each outcome of a test that all its steps share, and splits it at a test such as `j >= k`, but only
# while the row is short and that test is a branch of its own.
list(APPEND CNC_GCC_OPTIONS --param=max-unswitch-insns=200 --param=logical-op-non-short-circuit=0)
get_target_property(tbb_library TBB::tbb LOCATION)
get_target_property(fmt_library fmt::fmt LOCATION)
set(CNC_LINK_OPTIONS -Wl,--gc-sections -pthread -ldl)
foreach(library IN ITEMS ${tbb_library} ${fmt_library} ${MPI_CXX_LIBRARIES})
  cmake_path(GET library PARENT_PATH folder)
  cmake_path(GET library FILENAME name)
  string(REGEX REPLACE "^lib([^.]*).*" "-l\\1" name ${name})
  list(APPEND CNC_LINK_OPTIONS -L${folder} -Wl,-rpath,${folder} ${name})
endforeach()
list(REMOVE_DUPLICATES CNC_LINK_OPTIONS)

# cncc finds these from its own path, so the build tree is laid out as an installation is.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/cncc)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/runtime/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/stdlib ${PROJECT_BINARY_DIR}/share/cncc/stdlib SYMBOLIC)

add_subdirectory(runtime)
add_subdirectory(compiler)
add_subdirectory(runtime/python)
add_subdirectory(runtime/package)
if(CNCC_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
