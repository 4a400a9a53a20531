// Prints the cells of an output as they are made, for --watch.
#pragma once

#include "cli/options.hpp"
#include "io/array.hpp"
#include "mpi/communicator.hpp"

namespace cnc {

class Watch {
 public:
  // The signature must outlive this.
  Watch(const Signature& signature, WatchRequest request) : signature_(&signature), request_(request) {}

  [[nodiscard]] int output() const { return request_.output; }

  // Collective. Rank 0 gets a line for each wanted cell among the runs of all ranks, in order.
  std::string lines(const HostArray& array, const std::vector<ElementRun>& runs, std::span<const Index> sizes,
                    const Communicator* world);

 private:
  const Signature* signature_;
  WatchRequest request_;
  Index shown_ = 0;  // Elements. A run with a `stop` may make them all again at its end.
};

}  // namespace cnc
