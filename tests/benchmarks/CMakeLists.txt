# run.py builds the target `benchmarks`. Nothing here is part of the default build.
add_custom_target(benchmarks)
set(programs ${PROJECT_BINARY_DIR}/benchmarks)
set(fastest -O3 -march=native -ffp-contract=off)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  list(APPEND fastest -mprefer-vector-width=512)
endif()

function(cncc_add_benchmark name source)
  add_executable(benchmark_${name} EXCLUDE_FROM_ALL ${source})
  target_compile_options(benchmark_${name} PRIVATE ${fastest})
  target_link_libraries(benchmark_${name} PRIVATE fmt::fmt ${ARGN})
  set_target_properties(benchmark_${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${programs})
  add_dependencies(benchmarks benchmark_${name})
endfunction()

find_package(OpenMP QUIET COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
  cncc_add_benchmark(loops rivals/loops.cpp OpenMP::OpenMP_CXX)
  cncc_add_benchmark(by_hand rivals/by_hand.cpp OpenMP::OpenMP_CXX TBB::tbb TBB::tbbmalloc)
endif()

pkg_check_modules(BENCHMARK_BLAS QUIET IMPORTED_TARGET openblas lapacke)
if(BENCHMARK_BLAS_FOUND)
  cncc_add_benchmark(blas rivals/blas.cpp PkgConfig::BENCHMARK_BLAS)
endif()

find_library(SCALAPACK_LIBRARY NAMES scalapack-openmpi scalapack)
if(SCALAPACK_LIBRARY)
  cncc_add_benchmark(redistribute redistribute.cpp cnc_runtime ${SCALAPACK_LIBRARY})
  target_compile_options(benchmark_redistribute PRIVATE -O1) # What it times is in the two libraries.
  target_include_directories(benchmark_redistribute PRIVATE ..)
  cncc_add_benchmark(scalapack rivals/scalapack.cpp cnc_runtime ${SCALAPACK_LIBRARY})
  target_include_directories(benchmark_scalapack PRIVATE ..)
endif()

add_library(benchmark_graphs STATIC EXCLUDE_FROM_ALL)
set_target_properties(benchmark_graphs PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # Generated code is not linted.
cnc_add_graph(benchmark_graphs ${PROJECT_SOURCE_DIR}/examples/heat2d.cnc)
cncc_add_benchmark(setup setup.cpp benchmark_graphs cnc_runtime)
