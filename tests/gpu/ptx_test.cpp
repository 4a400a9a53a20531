#include "driver/ptx.hpp"

#include <gmock/gmock.h>

namespace cncc::driver {
namespace {

// As nvcc 13.0 lays it out, less most instructions.
constexpr const char* ptx = R"(.weak .func  (.param .b32 func_retval0) _Z5outeri
(
	.param .b32 _Z5outeri_param_0
)
;
.weak .func  (.param .b32 func_retval0) _Z5inneri(
	.param .b32 _Z5inneri_param_0
)
{
	mov.u64 	%rd1, 0;
	{ // callseq 2, 0
	prototype_2 : .callprototype (.param .b32 _) _ (.param .b32 _);
	call (retval0), %rd1, (param0), prototype_2;
	} // callseq 2
}
.weak .func  (.param .b32 func_retval0) _Z5outeri(
)
{
	call.uni (retval0), _Z5outeri, (param0);
	call.uni (retval0), _Z5inneri, (param0);
}
.visible .entry spoiled(
)
{
	call.uni (retval0), _Z5outeri, (param0);
}
.weak .func _Z4makePi(
)
{
	ret;
}
.visible .entry unsure(
)
{
	mov.u64 	%rd1, _Z4makePi;
	@%p1 mov.u64 	%rd1, 0;
	prototype_3 : .callprototype ()_ (.param .b64 _);
	call %rd1, (param0), prototype_3;
}
.visible .entry sound(
)
{
	.loc	1 2 3
$L__tmp1:
	mov.u64 	%rd1, _Z4makePi;
	st.u64 	[%SP+0], %rd1;
	ld.u64 	%rd2, [%SP+0];
	{ // callseq 4, 0
	prototype_4 : .callprototype ()_ (.param .b64 _);
	call
	%rd2,
	(
	param0
	)
	, prototype_4;
	} // callseq 4
	ret;
}
)";

TEST(Ptx, OnlyAKernelThatReachesALostCallIsRefused) {
  EXPECT_EQ(lost_call(ptx, "sound"), std::nullopt);
  EXPECT_EQ(lost_call(ptx, "spoiled"), "`inner(int)` makes a call that nvcc cannot compile for a GPU");
  EXPECT_EQ(lost_call(ptx, "unsure"), "a body makes a call that nvcc cannot compile for a GPU");
  EXPECT_THAT(lost_call(ptx, "absent"), testing::Optional(testing::HasSubstr("missing")));
}

}  // namespace
}  // namespace cncc::driver
