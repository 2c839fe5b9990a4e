#include <atomic>
#include <chrono>
#include <thread>

#include "helpers.h"

namespace infill::test {
namespace {

// Every test that one thread equals two would pass if the second never ran.
TEST("two threads run two tasks at once") {
  Context context = with_threads(2);
  std::atomic<int> arrived{0}, met{0};
  // The deadline only keeps a failure from hanging.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  context.parallel_for(2, [&](int /*task*/, int /*worker*/) {
    ++arrived;
    while (arrived < 2 && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
    if (arrived == 2) ++met;
  });
  CHECK(met == 2);
}

}  // namespace
}  // namespace infill::test
