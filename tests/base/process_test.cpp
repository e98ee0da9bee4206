#include "base/process.h"

#include "support/errors.h"

namespace ptekit {

TEST(Process, ArgumentsStayText) {
  const ProcessResult result = run_process({"printf", "%s", "$HOME; a b"});
  EXPECT_TRUE(result.succeeded());
  EXPECT_EQ(result.output, "$HOME; a b");
}

TEST(Process, ReplacesAnInheritedVariable) {
  EXPECT_EQ(run_process({"printenv", "HOME"}, {.environment = {"HOME=elsewhere"}}).output, "elsewhere\n");
}

TEST(Process, EndsAtTheTimeout) {
  EXPECT_TRUE(run_process({"sleep", "600"}, {.timeout = std::chrono::milliseconds(20)}).timed_out);
}

TEST(Process, NamesAMissingProgram) {
  EXPECT_TRUE(testing::fails_with(ExitCode::ToolFailed, "no-such-tool", [] { run_process({"no-such-tool"}); }));
}

}  // namespace ptekit
