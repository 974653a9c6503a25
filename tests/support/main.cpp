#include <gmock/gmock.h>

#include <iostream>

// Unlike GoogleTest's own main, this fails if the filter selects no test.
int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  const int status = RUN_ALL_TESTS();
  if (testing::UnitTest::GetInstance()->test_to_run_count() == 0) {
    std::cerr << "no test matches --gtest_filter=" << GTEST_FLAG_GET(filter) << '\n';
    return 1;
  }
  return status;
}
