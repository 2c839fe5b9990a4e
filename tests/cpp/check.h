#pragma once

#include <string>
#include <vector>

// The checks of the core's tests. A failed check is reported, and its test goes on.
namespace infill::test {

using Values = std::vector<double>;

// Use these three through the macros below.
bool add_test(const char* name, void (*body)());
void check(bool holds, const char* text, const char* file, int line);
void check_below(double value, double limit, const char* text, const char* file, int line);

// Names the case that a loop is on, for the reports of the checks that follow.
void name_case(const std::string& name);

// The mean absolute difference, over the mean size of what was expected. NaN if the lengths differ.
double relative_error(const Values& found, const Values& expected);

// The relative error from the values that the same call received under the baseline instruction
// set. The run under the baseline comes first, and leaves its values in files.
double error_from_baseline(const Values& values);

}  // namespace infill::test

#define INFILL_JOIN(first, second) first##second
#define INFILL_TEST_AT(line, name)                            \
  void INFILL_JOIN(test_, line)();                            \
  [[maybe_unused]] const bool INFILL_JOIN(added_, line) =     \
      infill::test::add_test(name, INFILL_JOIN(test_, line)); \
  void INFILL_JOIN(test_, line)()

// TEST("what holds") { ... }, in an unnamed namespace.
#define TEST(name) INFILL_TEST_AT(__LINE__, name)
#define CHECK(condition) infill::test::check(condition, #condition, __FILE__, __LINE__)
// Fails for NaN too.
#define CHECK_BELOW(value, limit) \
  infill::test::check_below(value, limit, #value, __FILE__, __LINE__)
