#pragma once

#include <functional>
#include <memory>

namespace infill {

// What a computation needs from its host: threads, a progress count and a way to be cancelled.
// One Context serves one call from the host, so no thread outlives the call or meets a fork.
class Context {
 public:
  // Receives the share of the expected work that is done, about ten times a second and only on
  // the thread that made the Context. It cancels the work by throwing.
  using Poll = std::function<void(double)>;
  // `worker` is below threads() and is shared by no other running task of the same loop: use it
  // to pick scratch space. Key random streams and partial sums by `task`, never by `worker`.
  using Body = std::function<void(int task, int worker)>;

  Context(int threads, Poll poll);
  ~Context();
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  int threads() const;

  // Runs tasks 0 to count - 1 and rethrows the first exception once all have stopped. A loop
  // started from inside a task runs on that task's thread, unless the outer loop has one task.
  void parallel_for(int count, const Body& body);
  // The same, with a task for each `size` of `total` items: body(first, count, worker).
  void parallel_blocks(int total, int size, const std::function<void(int, int, int)>& body);

  // Progress, in any unit. Both may be called from any thread; advance() also calls check().
  void expect(double work);
  void advance(double work = 1);

  // Throws if the work was cancelled. Call it from any thread at least ten times a second.
  void check();

 private:
  class Team;
  std::unique_ptr<Team> team_;
};

}  // namespace infill
