// What the launcher of this process says that it started.
#pragma once

namespace cnc {

// For a process that MPI has joined to no other. Throws RunError if it is one of several that were started together,
// since each would run the whole graph and write the same files.
void check_started_alone();

}  // namespace cnc
