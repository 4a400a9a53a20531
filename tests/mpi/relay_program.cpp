#include "cnc/program.hpp"

namespace cnc_graph_relay {
extern const cnc::Program program;
}

int main(int count, char** words) { return cnc::run_main(cnc_graph_relay::program, count, words); }
