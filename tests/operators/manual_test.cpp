#include <gtest/gtest.h>

#include <fstream>
#include <sstream>

#include "report/operator_list.h"
#include "support/paths.h"

namespace ptekit::testing {
namespace {

TEST(Operators, TheManualListsThem) {
  std::ostringstream page;
  page << std::ifstream(source_path("docs/operators.md")).rdbuf();
  EXPECT_TRUE(page.str().ends_with("```\n" + operator_list_text(Style{}) + "```\n"))
      << "replace the list at the end of docs/operators.md with the output of 'ptekit operators'";
}

}  // namespace
}  // namespace ptekit::testing
