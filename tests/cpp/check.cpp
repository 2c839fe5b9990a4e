// Runs every test under the instruction set that INFILL_SIMD names, and prints a line for each.
// The argument is a folder for the baseline's values.

#include "check.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <iterator>
#include <limits>

#include "core/simd/dispatch.h"

namespace infill::test {
namespace {

struct Test {
  const char* name;
  void (*body)();
};

std::vector<Test>& all_tests() {
  static std::vector<Test> tests;
  return tests;
}

struct RunningTest {
  std::string file_prefix;  // of its baseline's values
  int comparisons = 0;
  std::string case_name;
  bool failed = false;
} running;

void fail(const std::string& report) {
  running.failed = true;
  std::printf("  %s %s\n", report.c_str(), running.case_name.c_str());
}

bool passes(const Test& test, const std::string& file_prefix) {
  running = {};
  running.file_prefix = file_prefix;
  try {
    test.body();
  } catch (const std::exception& error) {
    fail(std::string("threw: ") + error.what());
  }
  return !running.failed;
}

// Asked of the processor and not of the dispatcher, which is under test.
bool processor_has(const std::string& set) {
#if INFILL_HAS_WIDE_TARGETS
  if (set == "avx2") return __builtin_cpu_supports("avx2");
  if (set == "avx512") return __builtin_cpu_supports("avx512vl");
#endif
  return set == "baseline";
}

std::string wanted_set() {
  const char* name = std::getenv("INFILL_SIMD");
  return name == nullptr ? "" : name;
}

TEST("INFILL_SIMD selects the instruction set") {
  CHECK(instruction_set_name() == wanted_set());
  CHECK(for_instruction_set("baseline", "avx2", "avx512") == wanted_set());
}

}  // namespace

bool add_test(const char* name, void (*body)()) {
  all_tests().push_back({name, body});
  return true;
}

void check(bool holds, const char* text, const char* file, int line) {
  if (!holds) fail(std::string(file) + ":" + std::to_string(line) + ": not true: " + text);
}

void check_below(double value, double limit, const char* text, const char* file, int line) {
  if (value < limit) return;
  char numbers[64];
  std::snprintf(numbers, sizeof(numbers), " = %g < %g", value, limit);
  check(false, (text + std::string(numbers)).c_str(), file, line);
}

void name_case(const std::string& name) { running.case_name = "(" + name + ")"; }

double relative_error(const Values& found, const Values& expected) {
  if (found.size() != expected.size()) return std::nan("");
  double difference = 0;
  double size = 0;
  for (std::size_t index = 0; index < found.size(); ++index) {
    difference += std::abs(found[index] - expected[index]);
    size += std::abs(expected[index]);
  }
  return difference == 0 ? 0 : difference / size;
}

double error_from_baseline(const Values& values) {
  const std::string path = running.file_prefix + std::to_string(++running.comparisons);
  if (instruction_set() == InstructionSet::baseline) {
    std::ofstream file(path);
    file.precision(std::numeric_limits<double>::max_digits10);
    std::copy(values.begin(), values.end(), std::ostream_iterator<double>(file, "\n"));
  }
  std::ifstream file(path);
  return relative_error(values, Values(std::istream_iterator<double>(file), {}));
}

}  // namespace infill::test

int main(int count, char** arguments) {
  using namespace infill::test;
  const std::string set = wanted_set();
  if (count != 2 || set.empty()) {
    std::puts("Usage: INFILL_SIMD=baseline|avx2|avx512 core-tests FOLDER");
    return 2;
  }
  if (!processor_has(set)) {
    std::printf("This processor lacks %s.\n", set.c_str());
    return 0;
  }
  int number = 0;
  bool all_pass = true;
  for (const Test& test : all_tests()) {
    const bool passed = passes(test, arguments[1] + ("/" + std::to_string(++number) + "-"));
    std::printf("%s %s: %s\n", passed ? "pass" : "FAIL", set.c_str(), test.name);
    std::fflush(stdout);
    all_pass = all_pass && passed;
  }
  return all_pass ? 0 : 1;
}
