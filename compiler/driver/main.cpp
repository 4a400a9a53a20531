#include "driver/commands.hpp"

int main(int argc, char** argv) { return cncc::driver::run_cncc(std::vector<std::string>(argv + 1, argv + argc)); }
