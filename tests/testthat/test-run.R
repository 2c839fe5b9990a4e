# tests/cpp checks that the core obeys the variable.
test_that("the tests of instruction sets run under each value of INFILL_SIMD", {
  chosen <- under_each_instruction_set(function() Sys.getenv("INFILL_SIMD"))
  expect_identical(unname(unlist(chosen)), c("baseline", "avx2", "avx512"))
})

test_that("a seed leaves the global stream alone, and set.seed() fixes a run without one", {
  withr::local_seed(1)
  before <- .Random.seed
  draw_uniform(10, new_run(seed = 5)$seed)
  expect_identical(.Random.seed, before)
  expect_identical(withr::with_seed(2, new_run()), withr::with_seed(2, new_run()))
})

test_that("neighbouring seeds and keys give unrelated uniform streams", {
  seeds <- c(1, 2, derive_seeds(1, 1:3), derive_seeds(2, 1:3))
  draws <- vapply(seeds, draw_uniform, numeric(5000), count = 5000)
  expect_lt(max(abs(cor(draws) - diag(length(seeds)))), 0.06)
  expect_gt(ks.test(as.vector(draws), "punif")$p.value, 0.001)
})

test_that("bad run settings name the argument, the rule and the value", {
  expect_error(new_run(threads = 0), "`threads` must be a whole number from 1 to 1024, not 0")
  expect_error(new_run(seed = "{a}"), "`seed` must be a whole number.*\\{a\\}")
  expect_error(new_run(progress = NA), "`progress` must be TRUE or FALSE")
})
