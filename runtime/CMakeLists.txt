add_library(cnc_headers INTERFACE)
target_include_directories(cnc_headers INTERFACE include src)
target_link_libraries(cnc_headers INTERFACE fmt::fmt nlohmann_json::nlohmann_json)
if(fmt_VERSION VERSION_GREATER_EQUAL 11) # It moved fmt::format and fmt::join out of the headers that had them.
  target_compile_options(cnc_headers INTERFACE "SHELL:-include fmt/ranges.h")
endif()

# The one archive that a generated program links.
add_library(cnc_runtime STATIC)
set_target_properties(cnc_runtime PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_link_libraries(cnc_runtime PUBLIC cnc_headers TBB::tbb MPI::MPI_CXX)
target_link_options(cnc_runtime INTERFACE LINKER:--gc-sections)

# Compiles src/<part> into the runtime. A program's speed must not depend on how cncc was built.
function(cnc_runtime_part part)
  file(GLOB sources CONFIGURE_DEPENDS src/${part}/*.cpp)
  if(sources)
    add_library(cnc_${part} OBJECT ${sources})
    target_compile_options(cnc_${part} PRIVATE -O2 -ffunction-sections -fdata-sections -fno-semantic-interposition)
    set_target_properties(cnc_${part} PROPERTIES POSITION_INDEPENDENT_CODE ON) # For callers' shared libraries.
    target_link_libraries(cnc_${part} PUBLIC cnc_headers ${ARGN})
    target_sources(cnc_runtime PRIVATE $<TARGET_OBJECTS:cnc_${part}>)
  endif()
endfunction()

cnc_runtime_part(model)
cnc_runtime_part(sets)
cnc_runtime_part(tiling)
cnc_runtime_part(cost)
cnc_runtime_part(placement)
cnc_runtime_part(mpi MPI::MPI_CXX)
cnc_runtime_part(redistribute MPI::MPI_CXX)
cnc_runtime_part(storage TBB::tbb)
cnc_runtime_part(messages MPI::MPI_CXX TBB::tbb)
cnc_runtime_part(dataflow MPI::MPI_CXX TBB::tbb)
cnc_runtime_part(explain TBB::tbb)
cnc_runtime_part(execution MPI::MPI_CXX TBB::tbb)
cnc_runtime_part(gpu MPI::MPI_CXX TBB::tbb)
cnc_runtime_part(io MPI::MPI_CXX TBB::tbb)
cnc_runtime_part(untiled)
cnc_runtime_part(cli MPI::MPI_CXX TBB::tbb)
cnc_runtime_part(call MPI::MPI_CXX)

# What another project links: the public headers only.
add_library(cnc_public INTERFACE)
add_library(CnC::runtime ALIAS cnc_public)
target_include_directories(cnc_public INTERFACE include)
target_compile_features(cnc_public INTERFACE cxx_std_20)
target_link_libraries(cnc_public INTERFACE $<LINK_ONLY:cnc_runtime> MPI::MPI_CXX)
