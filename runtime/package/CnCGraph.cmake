cmake_policy(PUSH)
cmake_policy(VERSION 3.25)

set(CNC_ARCHITECTURE native CACHE STRING "The -march that graphs are compiled for; empty for the compiler's default")

# cnc_add_graph(<target> <file.cnc> [NAME <name>] [INCLUDE_DIRECTORIES <dir>...] [DEFINITIONS <NAME=VALUE>...]
#               [FAST_MATH] [GPU] [TRAP_NAN] [DEBUG])
#
# Compiles the graph into the target, whose sources can then include "<name>.hpp". A file that is not in the current
# source directory is looked for in the include directories and the standard library.
function(cnc_add_graph target file)
  cmake_parse_arguments(PARSE_ARGV 2 graph "FAST_MATH;GPU;TRAP_NAN;DEBUG" NAME "INCLUDE_DIRECTORIES;DEFINITIONS")
  if(graph_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "cnc_add_graph: unexpected arguments: ${graph_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT graph_NAME)
    cmake_path(GET file STEM LAST_ONLY stem)
    string(MAKE_C_IDENTIFIER "${stem}" graph_NAME)
  endif()
  cmake_path(ABSOLUTE_PATH file OUTPUT_VARIABLE local_file)
  if(EXISTS "${local_file}")
    set(file "${local_file}")
  endif()
  cmake_path(GET local_file PARENT_PATH beside)

  set(include_options "")
  foreach(directory IN LISTS graph_INCLUDE_DIRECTORIES)
    cmake_path(ABSOLUTE_PATH directory)
    list(APPEND include_options "-I${directory}")
  endforeach()

  list(TRANSFORM graph_DEFINITIONS PREPEND -D)

  set(compiler $<TARGET_FILE:CnC::cncc>)
  set(build_options "")
  if(graph_GPU)
    find_package(CUDAToolkit 12.8 REQUIRED)
    list(PREPEND compiler "${CMAKE_COMMAND}" -E env "NVCC=${CUDAToolkit_NVCC_EXECUTABLE}" "CXX='${CMAKE_CXX_COMPILER}'")
    list(APPEND build_options --gpu)
    target_link_libraries(${target} PUBLIC CUDA::cudart_static)
  endif()
  if(graph_TRAP_NAN)
    list(APPEND build_options --trap-nan)
  endif()
  if(graph_DEBUG)
    list(APPEND build_options --debug)
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/cnc/${target}")
  set(output "${folder}/${graph_NAME}")
  add_custom_command(
    OUTPUT "${output}.cpp" "${output}.hpp"
    COMMAND ${compiler} compile "${file}" -o "${folder}" --name ${graph_NAME} --depfile "${output}.d" ${include_options}
            ${graph_DEFINITIONS} ${build_options}
    DEPENDS CnC::cncc
    DEPFILE "${output}.d"
    COMMENT "Compiling the graph ${graph_NAME}"
    VERBATIM)

  get_property(options GLOBAL PROPERTY CNC_GRAPH_OPTIONS)
  list(FILTER options EXCLUDE REGEX "^-std=") # The target's own standard applies, and is at least C++20.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    get_property(gcc_options GLOBAL PROPERTY CNC_GCC_OPTIONS)
    list(APPEND options ${gcc_options})
  endif()
  get_target_property(own_options ${target} COMPILE_OPTIONS)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  string(REGEX MATCH "-m(arch|cpu)=" own_processor "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}} ${own_options}")
  if(CNC_ARCHITECTURE AND NOT (own_processor AND CNC_ARCHITECTURE STREQUAL native))
    list(APPEND options -march=${CNC_ARCHITECTURE})
  endif()
  if(graph_FAST_MATH)
    list(APPEND options -ffast-math -ffp-contract=fast -ftree-slp-vectorize)
  endif()
  if(graph_DEBUG)
    list(APPEND options -O0 -g)
  endif()
  list(APPEND options "-iquote${beside}" ${include_options})
  set_source_files_properties("${output}.cpp" PROPERTIES COMPILE_OPTIONS "${options}" SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE "${output}.cpp" "${output}.hpp")
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
  target_link_libraries(${target} PUBLIC CnC::runtime)
endfunction()

cmake_policy(POP)
