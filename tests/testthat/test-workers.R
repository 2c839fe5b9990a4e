local_workers <- function(frame = parent.frame()) {
  skip_on_cran()
  skip_if_not_installed("future", "1.80.0")
  previous <- future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(previous), envir = frame)
}

# Setting a plan again, even the same one, gives it a new backend.
plan_state <- function() {
  list(future::plan(), future::plan("backend"))
}

# A function for the workers, without the test's environment.
portable <- function(code, ...) {
  rlang::set_env(code, rlang::new_environment(list(...), globalenv()))
}

test_that("a comparison on workers equals that of one process, on one thread each", {
  rlang::local_bindings(infill_test_spread = 3, .env = globalenv())
  methods <- list(
    "mixture",
    noisy = portable(function(data) {
      replace(data, is.na(data), stats::rnorm(sum(is.na(data)), sd = infill_test_spread))
    }),
    where = portable(function(data, threads) stop(threads, " ", Sys.getpid()))
  )
  compare <- function() {
    compare_imputers(trees, methods, repeats = 2, outcome = 3, folds = 2, seed = 1, threads = 2)
  }
  expected <- compare()
  expect_equal(expected$message[1:3], c(NA, NA, paste(2, Sys.getpid())))
  local_workers()
  result <- compare()
  same <- setdiff(names(result), c("seconds", "message"))
  expect_identical(result[same], expected[same])
  expect_match(result$message[3], "^1 ")
  expect_false(result$message[3] == paste(1, Sys.getpid()))
})

test_that("a method that kills its workers costs only its own row", {
  expected <- compare_imputers(trees, c("mean", "mixture"), repeats = 1, seed = 1)
  local_workers()
  before <- plan_state()
  fatal <- portable(function(data) tools::pskill(Sys.getpid(), tools::SIGKILL))
  result <- compare_imputers(
    trees, list("mean", fatal = fatal, again = fatal, "mixture"),
    repeats = 1, seed = 1
  )
  expect_identical(result$mae[c(1, 4)], expected$mae)
  expect_match(result$message[2:3], "The worker died")
  expect_true(identical(plan_state(), before))
  # The plan still serves the next call.
  expect_identical(
    compare_imputers(trees, c("mean", "mixture"), repeats = 1, seed = 1)$mae, expected$mae
  )
})

test_that("imputations survive their workers, and finished ones are not run again", {
  log <- withr::local_tempdir()
  fit <- portable(
    function(table, settings, run) {
      file.create(file.path(log, paste(run$seed, Sys.getpid())))
      if (run$seed == doomed && Sys.getpid() != home) tools::pskill(Sys.getpid(), tools::SIGKILL)
      list(model = run$seed)
    },
    log = log, home = Sys.getpid(), doomed = derive_seeds(1, 3L)
  )
  local_workers()
  expect_warning(
    results <- fit_imputations(list(method = list(fit = fit)), new_run(1, draws = TRUE), 5),
    "1 of the 5 imputations ran in this process"
  )
  expect_equal(vapply(results, `[[`, 0, "model"), derive_seeds(1, 1:5))
  expect_length(list.files(log), 5 + 2)
})

test_that("a worker that dies leaves the others as they are", {
  local_workers()
  pids <- function() unlist(map_on_plan(1:2, portable(function(...) Sys.getpid()), new_run(1)))
  before <- pids()
  task <- portable(function(item, run) {
    if (Sys.getpid() == doomed) tools::pskill(doomed, tools::SIGKILL)
    item
  }, doomed = before[1])
  expect_identical(map_on_plan(1:4, task, new_run(1)), as.list(1:4))
  expect_identical(intersect(pids(), before), before[2])
})

endings <- list(
  error = function(home) stop("The task failed."),
  interrupt = function(home) {
    tools::pskill(home, tools::SIGINT)
    Sys.sleep(60)
  }
)

for (ending in names(endings)) {
  test_that(paste("an", ending, "cancels running tasks, and leaves the plan usable"), {
    skip_on_os("windows")
    local_workers()
    before <- plan_state()
    log <- withr::local_tempdir()
    # The first item would outlast the test. The second ends the call once the first has begun.
    task <- portable(function(item, run) {
      file.create(file.path(log, item))
      if (item == 1) Sys.sleep(60)
      while (!file.exists(file.path(log, 1))) Sys.sleep(0.01)
      end(home)
    }, log = log, home = Sys.getpid(), end = portable(endings[[ending]]))
    pid <- portable(function(...) Sys.getpid())
    busy <- map_on_plan(1:2, pid, new_run(1))[[1]]
    caught <- tryCatch(map_on_plan(1:3, task, new_run(1)), error = identity, interrupt = identity)
    expect_s3_class(caught, ending)
    expect_true(identical(plan_state(), before))
    # A new process has taken the place of the one that was busy.
    expect_no_warning(after <- unlist(map_on_plan(1:2, pid, new_run(1))))
    expect_length(setdiff(after, busy), 2)
    expect_setequal(list.files(log), c("1", "2"))
  })
}

test_that("a task's error is shown when the others cannot be cancelled", {
  local_workers()
  refuse <- function(x, ...) stop("Cannot cancel.")
  rlang::local_bindings(cancel.MultisessionFuture = refuse, .env = globalenv())
  task <- portable(function(...) stop("The task failed."))
  expect_error(map_on_plan(1:2, task, new_run(1)), "The task failed")
})
