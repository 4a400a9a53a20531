#include "gpu/grant.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mpi/check.hpp"

namespace cnc::gpu {
namespace {

constexpr double default_share = 0.75;  // Of the free memory. Libraries and other programs need some too.
constexpr double greatest_share = 0.95;

// The ranks on this rank's node.
class Node {
 public:
  explicit Node(const Communicator* world) {
    if (world == nullptr) return;
    check_mpi(MPI_Comm_split_type(world->handle(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &ranks_));
    check_mpi(MPI_Comm_rank(ranks_, &position_));
    check_mpi(MPI_Comm_size(ranks_, &size_));
  }
  ~Node() {
    if (ranks_ != MPI_COMM_NULL) check_mpi(MPI_Comm_free(&ranks_));
  }
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;

  [[nodiscard]] int position() const { return position_; }

  // Collective. A device's number says nothing here: under Slurm, each rank may see another GPU as its device 0.
  [[nodiscard]] std::ptrdiff_t ranks_with(const Driver::Uuid& own) const {
    std::vector<Driver::Uuid> all(size_, own);
    if (ranks_ != MPI_COMM_NULL)
      check_mpi(MPI_Allgather(own.data(), sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, ranks_));
    return std::ranges::count(all, own);
  }

 private:
  MPI_Comm ranks_ = MPI_COMM_NULL;
  int position_ = 0;
  int size_ = 1;
};

}  // namespace

Grant find_device(const Settings& settings, const Communicator* world) {
  const Driver& driver = *settings.code->driver;
  const Node node(world);
  Grant grant;
  const auto attempt = [&](std::string_view failure, const auto& work) {
    try {
      if (!grant.absent) work();
    } catch (const std::runtime_error& error) {
      grant.absent = fmt::format("{}: {}", failure, error.what());
    }
  };
  Driver::Uuid uuid{};
  attempt("there is no GPU", [&] {
    grant.device = node.position() % std::max(driver.count_devices(), 1);
    driver.select(grant.device);
    uuid = driver.uuid(grant.device);
    grant.shared_bytes = driver.most_shared_bytes(grant.device);
  });
  if (world != nullptr)
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, &grant.shared_bytes, 1, MPI_INT, MPI_MIN, world->handle()));
  attempt("the GPU cannot load the kernels",
          [&] { grant.kernels = load_kernels(*settings.code, grant.device, grant.shared_bytes); });
  const auto sharers = static_cast<double>(node.ranks_with(uuid));
  attempt("there is no GPU", [&] {
    const double free = static_cast<double>(driver.free_bytes()) / sharers;
    grant.memory = std::min(settings.memory.value_or(free * default_share), free * greatest_share);
  });
  if (world == nullptr) return grant;
  grant.absent = world->agree(grant.absent);
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, &grant.memory, 1, MPI_DOUBLE, MPI_MIN, world->handle()));
  return grant;
}

CallersDevice::CallersDevice(const Settings& settings)
    : driver_(settings.may_use_gpu() ? settings.code->driver : nullptr) {
  if (driver_ != nullptr) device_ = driver_->selected();
}

CallersDevice::~CallersDevice() {
  if (device_) driver_->select_again(*device_);
}

}  // namespace cnc::gpu
