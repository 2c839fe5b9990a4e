test_that("principal components and correlations are those of R, also for a table of low rank", {
  withr::local_seed(1)
  for (shape in list(c(200, 30, 30), c(20, 90, 20), c(100, 12, 2), c(50, 1, 1))) {
    factors <- matrix(rnorm(shape[1] * shape[3]), shape[1]) %*% diag(0.7^(1:shape[3]), shape[3])
    values <- factors %*% matrix(rnorm(shape[3] * shape[2]), shape[3]) + 5
    table <- new_table(values)
    components <- core_principal_components(table, 3, one_thread())
    scores <- core_component_scores(components, table, one_thread())
    kept <- seq_len(min(3, shape[3]))
    expected <- stats::prcomp(values)$x[, kept]
    expect_equal(abs(scores[, kept]), abs(expected), tolerance = 1e-5, ignore_attr = TRUE)
    expect_equal(sum(scores[, -kept]^2), 0)
    expect_equal(core_correlations(table, one_thread()), stats::cor(values))
  }
})

test_that("point masses are the values that fill enough of the observed cells", {
  withr::local_seed(1)
  for (share in c(0, 0.05, 0.2, 0.9)) {
    values <- c(rpois(200, 1), runif(20), rep(NA, 100))
    counts <- table(values[1:200])
    expected <- as.double(names(counts)[counts >= max(share * 220, 2)])
    expect_identical(core_point_masses(values, share), expected)
  }
})

test_that("a label is found to follow from its code, and not from an unrelated column", {
  withr::local_seed(1)
  code <- sample(c(-1.5, 0, 7, 9), 200, TRUE)
  label <- replace(as.double(code %in% c(0, 9)), 1:20, NA)
  table <- new_table(cbind(rnorm(200), code, label, sample(0:1, 200, TRUE)), c(0, 0, 2, 2))
  expected <- list(source = 2L, target = 3L, codes = c(-1.5, 0, 7, 9), labels = c(0, 1, 0, 1))
  expect_identical(find_recodings(table, 1, one_thread()), list(expected))
})
