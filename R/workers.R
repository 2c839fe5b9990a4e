# Spreads work over the workers of the user's plan(). Each item is a future of its own, collected as
# it finishes: future_lapply() would drop every result when one worker dies. future itself replaces
# dead workers, so the plan is never touched.

worker_settings <- list(
  attempts = 2, # raising it gives an item whose worker dies more tries
  poll_seconds = 0.01 # raising it spares this process, and leaves workers idle for longer
)

# A user who has set a plan() has loaded future, so nobody else pays for loading it.
plan_workers <- function() {
  if (isNamespaceLoaded("future")) future::nbrOfWorkers() else 1
}

# lapply() of `task(item, run = run, ...)` on the workers. `task` is a function of this package,
# so that nothing travels but its arguments and what the user's `functions` among them refer to.
# The result of an item whose worker dies in every attempt is a condition that is_lost().
map_on_plan <- function(items, task, run, ..., label = "Working", functions = list()) {
  report <- with_progress(run, label)$report %||% identity
  run$progress <- FALSE
  # The default cap, 500 MB, is meant to catch objects that are sent by accident.
  rlang::local_options(future.globals.maxSize = getOption("future.globals.maxSize", Inf))
  needs <- function_needs(functions)
  shared <- list(task = task, run = run, ...)
  launch <- function(index) {
    work <- list(worker = run_on_worker, arguments = c(list(items[[index]]), shared))
    future::future(
      quote(do.call(.infill_work$worker, .infill_work$arguments, quote = TRUE)),
      substitute = FALSE, envir = baseenv(), seed = NULL,
      globals = c(needs$globals, list(.infill_work = work)), packages = needs$packages
    )
  }
  results <- vector("list", length(items))
  pending <- seq_along(items)
  report_left <- function(left) report(1 - left / length(items))
  for (attempt in seq_len(worker_settings$attempts)) {
    results[pending] <- run_futures(pending, launch, report_left)
    pending <- which(vapply(results, is_lost, NA))
  }
  results
}

is_lost <- function(result) {
  inherits(result, "FutureError")
}

catch_loss <- function(code) {
  tryCatch(code, FutureError = identity)
}

# A worker that shares its machine with others is given one core.
run_on_worker <- function(item, task, run, ...) {
  run$threads <- min(run$threads, future::availableCores())
  task(item, run = run, ...)
}

# The attached `packages` and the `globals` of the workspace that `functions` use. Whatever else
# they refer to travels in their environments.
function_needs <- function(functions) {
  found <- lapply(unname(Filter(rlang::is_closure, functions)), function(user) {
    future::getGlobalsAndPackages(user, envir = environment(user), globals = TRUE)
  })
  names <- unlist(lapply(found, function(needs) names(needs$globals)))
  list(
    globals = mget(intersect(as.character(names), names(globalenv())), globalenv()),
    packages = unique(unlist(lapply(found, `[[`, "packages")))
  )
}

# The value of `launch(index)` for each of `indices`, with every worker kept busy. An error or an
# interrupt cancels the futures that are running.
run_futures <- function(indices, launch, report_left) {
  results <- vector("list", length(indices))
  waiting <- seq_along(indices)
  running <- list()
  # An old future has no cancel(), which must not hide the error that ends this call.
  on.exit(for (job in running) try(future::cancel(job$future), silent = TRUE))
  workers <- plan_workers()
  while (length(waiting) + length(running) > 0) {
    if (min(length(waiting), workers - length(running)) > 0) {
      # A launch warns of the futures that an earlier call cancelled.
      started <- suppressWarnings(catch_loss(launch(indices[waiting[1]])))
      if (!is_lost(started)) {
        running <- c(running, list(list(place = waiting[1], future = started)))
        waiting <- waiting[-1]
      } else if (length(running) > 0) {
        # A worker could not be replaced, so the busy ones are all that is left.
        workers <- length(running)
      } else {
        return(replace(results, waiting, list(started)))
      }
      next
    }
    ended <- vapply(running, function(job) !isFALSE(catch_loss(future::resolved(job$future))), NA)
    for (job in running[ended]) results[job$place] <- list(catch_loss(future::value(job$future)))
    running <- running[!ended]
    report_left(length(waiting) + length(running))
    if (!any(ended)) Sys.sleep(worker_settings$poll_seconds)
  }
  results
}
