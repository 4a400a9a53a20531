#include "runs/host.hpp"

namespace cnc::trap {

Search* search_of(void* host) { return &static_cast<Host*>(host)->findings; }

}  // namespace cnc::trap
