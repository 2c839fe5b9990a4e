tiny_settings <- function(kind, preset, table) {
  given <- list(batch_size = 18, noise_size = 3, generator = c(5, 4), critic = c(6, 4))
  if (kind == "ctgan") given$pack <- 3
  settings <- gan_settings(kind, preset, given, table, NULL)
  settings$minibatch_kernels <- 2
  settings
}

gan_cases <- expand.grid(
  kind = c("ctgan", "tgan"), preset = c("fast", "paper"), of_critic = c(TRUE, FALSE),
  stringsAsFactors = FALSE
)

test_that("every gradient of both GANs matches finite differences", {
  table <- read_input(known_joint(60)[-4])$table
  run <- new_run(1, threads = 1)
  for (case in split(gan_cases, seq_len(nrow(gan_cases)))) {
    settings <- tiny_settings(case$kind, case$preset, table)
    pass <- function(shift) core_gan_pass(table, settings, case$of_critic, shift, run)
    # Away from the start, where zero biases and equal attention would hide mistakes.
    start <- 0.4 * (draw_uniform(length(pass(0)$gradient), 2) - 0.5)
    gradient <- pass(start)$gradient
    expect_gt(mean(gradient != 0), 0.4)
    error <- gradient_error(gradient, function(shift) pass(start + shift)$loss)
    expect_lt(error, 0.05, label = toString(case))
  }
})

test_that("the gradient penalty is a real part of the critic's gradient", {
  table <- read_input(known_joint(60))$table
  gradients <- lapply(c(0, 10), function(penalty) {
    settings <- replace(tiny_settings("ctgan", "paper", table), "penalty", penalty)
    core_gan_pass(table, settings, TRUE, 0, new_run(1))$gradient
  })
  expect_gt(sum((gradients[[2]] - gradients[[1]])^2), sum(gradients[[1]]^2))
})

test_that("each instruction set gives the baseline's losses and gradients", {
  skip_if_not_installed("callr")
  table <- read_input(known_joint(60))$table
  settings <- Map(tiny_settings, gan_cases$kind, gan_cases$preset, list(table))
  passes <- under_each_instruction_set(function(table, settings, of_critic) {
    list(
      Map(core_gan_pass, list(table), settings, of_critic, 0, list(new_run(1))),
      core_nearest_distances(table, 0:59, 45L, new_run(1))
    )
  }, table = table, settings = settings, of_critic = gan_cases$of_critic)
  for (set in passes) expect_equal(set, passes$baseline, tolerance = 1e-3)
})

test_that("encoding and then decoding gives the table back", {
  data <- cbind(known_joint(500), constant = 7, steps = rep_len(1:4, 500))
  table <- read_input(data)$table
  for (coding in number_codings) {
    recoded <- core_recode(table, coding, 500, new_run(1))
    # A mixture clips the rare number that is four deviations from its mode.
    expect_gt(mean(abs(recoded$cells - table$values) < 1e-4), 0.995)
    expect_identical(recoded$cells[, c(1, 2, 6, 7)], table$values[, c(1, 2, 6, 7)])
    expect_identical(recoded$cells[data$amount == 0, 5], table$values[data$amount == 0, 5])
  }
})

test_that("mode-specific normalisation finds the modes and standardises within them", {
  withr::local_seed(1)
  mode <- sample(3, 3000, replace = TRUE)
  table <- read_input(data.frame(x = rnorm(3000, c(-20, 0, 30)[mode], c(1, 2, 1)[mode])))$table
  features <- core_recode(table, number_codings[["variational_modes"]], 3000, new_run(1))$features
  expect_identical(unique(rowSums(features[, -1])), 1)
  expect_true(all(rowSums(table(max.col(features[, -1]), mode) > 0) == 1))
  expect_lt(ncol(features), 8)
  # The prior widens each mode a little.
  expect_true(sd(features[, 1]) > 0.15 && sd(features[, 1]) < 0.25)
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
