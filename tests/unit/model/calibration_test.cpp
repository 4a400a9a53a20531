#include "model/calibration.hpp"

#include "model/errors.hpp"
#include "support/test_folder.hpp"

namespace cnc {
namespace {

using cncc::test::fails_with;

std::string edited(const std::string& old_text, const std::string& new_text) {
  std::string text = calibration_text({});
  return text.replace(text.find(old_text), old_text.size(), new_text);
}

TEST(Calibration, KeepsEveryCost) {
  MachineCosts costs;
  double next = 0;
  for (const CostField& field : cost_fields) costs.*field.value = ++next;
  EXPECT_EQ(offsetof(MachineCosts, calibrated), cost_fields.size() * sizeof(double));
  const MachineCosts read = parse_calibration("\xEF\xBB\xBF" + calibration_text(costs) + "\r\n", "c.json");
  EXPECT_TRUE(read.calibrated);
  for (const CostField& field : cost_fields) EXPECT_EQ(read.*field.value, costs.*field.value) << field.name;
}

TEST(Calibration, DamageIsNamed) {
  const auto refused = [](const std::string& text, const std::string& cause) {
    EXPECT_THAT([&] { parse_calibration(text, "c.json"); }, fails_with<RunError>(cause));
  };
  refused("", "'c.json' is damaged");
  refused(calibration_text({}).substr(0, 90), "not a JSON object");
  refused(edited("\"version\": 1", "\"version\": 7"), "has version 7");
  refused(edited("per_letter", "letter"), "\"per_letter\" must be a number");
  for (const char* value : {"0", "-1", "\"fast\"", "1e300"})
    refused(edited("2e-06", value), "\"message_latency\" must be");
}

TEST(Calibration, AMissingFileMeansTheDefaultsAndAFolderIsRefused) {
  const cncc::test::TestFolder folder;
  setenv(calibration_variable, (folder / "absent.json").c_str(), 1);
  EXPECT_FALSE(saved_costs().calibrated);
  setenv(calibration_variable, folder.write("saved.json", calibration_text({.tile_scale = 3})).c_str(), 1);
  EXPECT_EQ(saved_costs().tile_scale, 3);
  setenv(calibration_variable, folder.path().c_str(), 1);
  EXPECT_THAT(saved_costs, fails_with<RunError>("cannot be read"));
  unsetenv(calibration_variable);
}

}  // namespace
}  // namespace cnc
