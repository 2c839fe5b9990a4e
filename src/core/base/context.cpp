#include "core/base/context.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace infill {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds poll_interval(100);
// A training step forks and joins every few dozen microseconds, which is about what waking a
// sleeping thread costs. So a thread stays awake for this long before it sleeps.
constexpr std::chrono::microseconds spin_time(200);

// Unwinds the other tasks after a failure. The host only ever sees the failure itself.
struct Cancelled : std::exception {};

template <typename Condition>
bool spin_until(const Condition& condition) {
  const Clock::time_point deadline = Clock::now() + spin_time;
  while (!condition()) {
    if (Clock::now() > deadline) return false;
    std::this_thread::yield();
  }
  return true;
}

void add(std::atomic<double>& total, double amount) {
  double seen = total.load();
  while (!total.compare_exchange_weak(seen, seen + amount)) {
  }
}

}  // namespace

class Context::Team {
 public:
  Team(int threads, Poll poll) : size(std::max(threads, 1)), poll_(std::move(poll)) {}

  ~Team() {
    closing_ = true;
    announce();
    for (std::thread& helper : helpers_) helper.join();
  }

  void run(int count, const Body& body) {
    if (count <= 1 || size == 1 || busy_) {
      for (int task = 0; task < count; ++task) {
        check();
        body(task, 0);
      }
      return;
    }
    hire(std::min(count, size) - 1);
    Loop loop{body, count};
    busy_ = true;
    loop_ = &loop;
    announce();
    work(loop, 0);
    loop_ = nullptr;
    wait_for_helpers();
    busy_ = false;
    if (cancelled_) {
      cancelled_ = false;
      std::rethrow_exception(std::exchange(failure_, nullptr));
    }
  }

  void check() {
    if (cancelled_) throw Cancelled();
    if (std::this_thread::get_id() != owner_ || Clock::now() < next_poll_) return;
    poll_(expected > 0 ? std::min(done / expected, 1.0) : 0.0);
    next_poll_ = Clock::now() + poll_interval;
  }

  const int size;
  std::atomic<double> expected{0};
  std::atomic<double> done{0};

 private:
  struct Loop {
    const Context::Body& body;
    int count;
    std::atomic<int> next{0};
  };

  // Threads start at the first loop that needs them, so a small call never pays for any.
  void hire(int wanted) {
    while (static_cast<int>(helpers_.size()) < wanted) {
      const int worker = static_cast<int>(helpers_.size()) + 1;
      helpers_.emplace_back([this, worker, seen = round_.load()] { serve(worker, seen); });
    }
  }

  void announce() {
    const std::lock_guard<std::mutex> lock(mutex_);
    ++round_;
    started_.notify_all();
  }

  void serve(int worker, unsigned seen) {
    const auto has_news = [&] { return round_ != seen; };
    while (!closing_) {
      if (!spin_until(has_news)) {
        std::unique_lock<std::mutex> lock(mutex_);
        started_.wait(lock, has_news);
      }
      seen = round_;
      ++inside_;
      if (Loop* loop = loop_) work(*loop, worker);
      --inside_;
      const std::lock_guard<std::mutex> lock(mutex_);
      finished_.notify_one();
    }
  }

  void work(Loop& loop, int worker) {
    guard([&] {
      for (int task = loop.next++; task < loop.count; task = loop.next++) {
        check();
        loop.body(task, worker);
      }
    });
  }

  void wait_for_helpers() {
    const auto all_left = [&] { return inside_ == 0; };
    if (spin_until(all_left)) return;
    while (!all_left()) {
      guard([&] { check(); });
      std::unique_lock<std::mutex> lock(mutex_);
      finished_.wait_for(lock, poll_interval, all_left);
    }
  }

  template <typename Action>
  void guard(const Action& action) {
    try {
      action();
    } catch (...) {
      const std::lock_guard<std::mutex> lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
      cancelled_ = true;
    }
  }

  Poll poll_;
  const std::thread::id owner_ = std::this_thread::get_id();
  Clock::time_point next_poll_ = Clock::now() + poll_interval;
  std::vector<std::thread> helpers_;
  std::mutex mutex_;
  std::condition_variable started_;
  std::condition_variable finished_;
  std::exception_ptr failure_;
  std::atomic<Loop*> loop_{nullptr};
  std::atomic<unsigned> round_{0};
  std::atomic<int> inside_{0};
  std::atomic<bool> busy_{false};
  std::atomic<bool> cancelled_{false};
  std::atomic<bool> closing_{false};
};

Context::Context(int threads, Poll poll)
    : team_(std::make_unique<Team>(threads, std::move(poll))) {}

Context::~Context() = default;

int Context::threads() const { return team_->size; }

void Context::parallel_for(int count, const Body& body) { team_->run(count, body); }

void Context::parallel_blocks(int total, int size, const std::function<void(int, int, int)>& body) {
  parallel_for(total == 0 ? 0 : (total - 1) / size + 1, [&](int task, int worker) {
    body(task * size, std::min(size, total - task * size), worker);
  });
}

void Context::expect(double work) { add(team_->expected, work); }

void Context::advance(double work) {
  add(team_->done, work);
  check();
}

void Context::check() { team_->check(); }

}  // namespace infill
