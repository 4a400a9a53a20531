// The file in which `cncc calibrate` leaves this machine's costs for later runs.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "model/machine_costs.hpp"

namespace cnc {

struct CostField {
  std::string_view name;
  double MachineCosts::* value;
};

inline constexpr auto cost_fields = std::to_array<CostField>({
    {"message_latency", &MachineCosts::message_latency},
    {"collective_per_rank", &MachineCosts::collective_per_rank},
    {"pack_per_byte", &MachineCosts::pack_per_byte},
    {"transfer_per_byte", &MachineCosts::transfer_per_byte},
    {"unpack_per_byte", &MachineCosts::unpack_per_byte},
    {"allocate_per_byte", &MachineCosts::allocate_per_byte},
    {"per_edge", &MachineCosts::per_edge},
    {"per_letter", &MachineCosts::per_letter},
    {"array_per_byte", &MachineCosts::array_per_byte},
    {"tile_scale", &MachineCosts::tile_scale},
    {"vector_scale", &MachineCosts::vector_scale},
    {"wave_scale", &MachineCosts::wave_scale},
    {"serial_scale", &MachineCosts::serial_scale},
    {"register_scale", &MachineCosts::register_scale},
});

inline constexpr const char* calibration_variable = "CNCC_CALIBRATION";

// From that variable, or else in the user's configuration folder. Empty if the variable is, or if there is no home.
std::string calibration_path();

std::string calibration_text(const MachineCosts& costs);

// Throws a RunError that names `path` and the fault.
MachineCosts parse_calibration(std::string_view text, const std::string& path);

// The defaults if there is no file. Throws RunError if there is one that cannot be used.
MachineCosts saved_costs();

}  // namespace cnc
