test_that("each instruction set gives the baseline's nearest distances", {
  distances <- under_each_instruction_set(function(table) {
    core_nearest_distances(table, 0:59, 45L, new_run(1))
  }, read_input(known_joint(60))$table)
  for (set in distances) expect_equal(set, distances$baseline, tolerance = 1e-3)
})

test_that("one thread equals two, also where threads share the products", {
  data <- known_joint(200)
  for (gan in list(ctgan, tgan)) {
    for (preset in c("fast", "paper")) {
      rows <- lapply(1:2, function(threads) {
        synthesizer <- suppressWarnings(gan(data, preset, steps = 5, seed = 1, threads = threads))
        synthesize(synthesizer, 300, seed = 2, threads = threads)
      })
      expect_identical(rows[[1]], rows[[2]])
    }
  }
})
