# A stand-in for the CUDA toolkit, whose device runs on the host. NVCC=build/test-toolkit/nvcc selects it.
set(toolkit ${PROJECT_BINARY_DIR}/test-toolkit)
configure_file(toolkit/nvcc.in ${toolkit}/nvcc @ONLY)
add_library(test_cudart STATIC toolkit/runtime.cpp toolkit/thread_blocks.cpp)
add_library(test_cublas STATIC toolkit/blas.cpp)
set_target_properties(test_cudart PROPERTIES OUTPUT_NAME cudart_static UNITY_BUILD OFF)
set_target_properties(test_cublas PROPERTIES OUTPUT_NAME cublas)
foreach(library IN ITEMS test_cudart test_cublas)
  target_include_directories(${library} SYSTEM PRIVATE toolkit/include)
  target_compile_options(${library} PRIVATE -fno-sanitize=all) # Sanitizers do not follow its fibers.
  set_target_properties(${library} PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${toolkit} POSITION_INDEPENDENT_CODE ON)
endforeach()

cncc_add_tests(test_gpu_runs . cncc_driver)
target_compile_definitions(test_gpu_runs PRIVATE TEST_NVCC="${toolkit}/nvcc"
                                                 TEST_MPI_INCLUDES="-I$<JOIN:${MPI_CXX_INCLUDE_DIRS}, -I>")
add_dependencies(test_gpu_runs cncc test_cudart test_cublas)
