#include "poly/pipeline_folding.hpp"

#include <gtest/gtest.h>

namespace cncc::poly {
namespace {

TEST(PipelineFolding, ABlockNeedsACopyForEachPhaseThatItSpans) {
  const Context context;
  EXPECT_EQ(fold_pipeline(context.get(), Phase::compute, Phase::compute), 1);
  EXPECT_EQ(fold_pipeline(context.get(), Phase::load, Phase::compute), 2);
  EXPECT_EQ(fold_pipeline(context.get(), Phase::compute, Phase::store), 2);
  EXPECT_EQ(fold_pipeline(context.get(), Phase::load, Phase::store), 3);
}

}  // namespace
}  // namespace cncc::poly
