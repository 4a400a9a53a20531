// A caller whose communicator returns errors, and for whose rank 1 the MPI function that it is given fails.
#include <string_view>
#include <vector>

#include "cnc/call.hpp"
#include "cnc/redistribute.hpp"
#include "mpi/graphs.hpp"

namespace {

std::string_view failing;

}  // namespace

// MPI's profiling interface lets a program stand in for any function.
#define MAY_FAIL(name, parameters, arguments) \
  int MPI_##name parameters { return failing == #name ? MPI_ERR_INTERN : PMPI_##name arguments; }

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
MAY_FAIL(Bcast, (void* data, int count, MPI_Datatype type, int root, MPI_Comm world), (data, count, type, root, world))
MAY_FAIL(Waitall, (int count, MPI_Request* requests, MPI_Status* statuses), (count, requests, statuses))
MAY_FAIL(Testall, (int count, MPI_Request* requests, int* done, MPI_Status* statuses),
         (count, requests, done, statuses))
MAY_FAIL(Isend, (const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm world, MPI_Request* request),
         (data, count, type, to, tag, world, request))
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

// The arguments are `redistribute` or `call`, and the function.
int main(int /*count*/, char** words) {
  MPI_Init(nullptr, nullptr);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 1) failing = words[2];

  constexpr cnc::Index length = 1000;
  std::vector<std::uint64_t> source(length);
  std::vector<std::uint64_t> target(length);
  if (std::string_view(words[1]) == "redistribute") {
    cnc::redistribute({length}, source.data(), {.axes = {{.block = 1, .ranks = 2}}}, target.data(),
                      {.axes = {{.block = 50, .ranks = 2}}}, MPI_COMM_WORLD, {.method = cnc::ExchangeMethod::rounds});
  } else {
    const auto whole = [&](std::vector<std::uint64_t>& array) {
      return cnc::ArrayDescription{array.data(), cnc::element_type<std::uint64_t>(), {length}, {}};
    };
    cnc::call(cnc::test::relay_graph,
              {.sizes = {2, length}, .values = {{}, {}, {}}, .inputs = {whole(source)}, .outputs = {whole(target)}},
              {.communicator = MPI_COMM_WORLD, .arguments = {"--tile", "1x100", "--place", "block,*"}});
  }
  MPI_Finalize();
}
