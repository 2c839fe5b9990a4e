truth <- chained_example()
gapped <- with_random_gaps(truth)

# How well the fills of a column follow its true values.
agreement <- function(imp, name, values = truth[[name]]) {
  gaps <- imp$where[, name]
  cor(rowMeans(data.matrix(imp$imp[[name]])), as.numeric(values[gaps]))
}

test_that("defaults go by type, fill every gap and leave observed cells alone", {
  imp <- quiet_mice(gapped, m = 5)
  expect_identical(unname(imp$method), c("pmm", "pmm", "pmm", "logreg", "polyreg", "polr"))
  expect_identical(imp$data, gapped)
  expect_false(anyNA(mids_table(imp, 5)))
  expect_null(imp$loggedEvents)
  for (name in c("x", "y", "binary", "ordinal")) expect_gt(agreement(imp, name), 0.4)
  expect_equal(imp$chainMean["y", 5, ], colMeans(imp$imp$y), ignore_attr = TRUE)
  expect_equal(imp$chainVar["ordinal", 5, 2], var(as.integer(imp$imp$ordinal[[2]])))
  expect_equal(imp$chainMean["binary", 5, 1], mean(as.integer(imp$imp$binary[[1]])))
})

test_that("each native method does what its name says", {
  fills <- function(method) {
    quiet_mice(with_random_gaps(truth[1:3], columns = "y"), m = 5, method = method)
  }
  for (method in c("pmm", "cart", "rf", "sample")) {
    expect_true(all(unlist(fills(method)$imp$y) %in% truth$y))
  }
  for (method in c("pmm", "norm", "norm.nob", "norm.boot", "cart", "rf")) {
    imp <- fills(method)
    expect_gt(agreement(imp, "y"), 0.75)
    expect_equal(sqrt(mean(apply(imp$imp$y, 1, var))), 0.55, tolerance = 0.3)
  }
  expect_lt(abs(agreement(fills("sample"), "y")), 0.35)
  imp <- fills("mean")
  expect_equal(unique(unlist(imp$imp$y)), mean(imp$data$y, na.rm = TRUE))
  for (method in c("pmm", "cart", "rf")) {
    imp <- quiet_mice(gapped, m = 5, method = method)
    expect_gt(mean(as.matrix(imp$imp$nominal) == truth$nominal[is.na(gapped$nominal)]), 0.42)
  }
})

test_that("the options of the methods have their effect", {
  table <- with_random_gaps(truth[1:3], columns = "y")
  spread <- function(...) mean(apply(quiet_mice(table, m = 5, ...)$imp$y, 1, var))
  expect_equal(spread(donors = 1, matchtype = 0), 0)
  expect_gt(spread(donors = 1, matchtype = 1), 0)
  expect_gt(spread(blots = list(y = list(donors = 300))), 2 * spread())
  expect_gt(spread(method = "cart", minbucket = 150), 2 * spread(method = "cart"))
  expect_gt(spread(method = "cart", cp = 1), 2 * spread(method = "cart"))
  expect_gt(spread(method = "rf", min.node.size = 1000), 2 * spread(method = "rf"))
  expect_gt(spread(method = "norm", ls.meth = "ridge", ridge = 100), 2 * spread(method = "norm"))
  expect_gt(spread(maxcor = 0.5), 2 * spread())
  expect_true(all(quiet_mice(table, exclude = truth$y[truth$y > 0])$imp$y <= 0))
  rare <- data.frame(x = c(1:40, 35:40), y = factor(rep(c("a", "b", NA), c(35, 5, 6))))
  expect_true("b" %in% quiet_mice(rare, method = "pmm")$imp$y[[1]])
  expect_false("b" %in% quiet_mice(rare, method = "pmm", trim = 6)$imp$y[[1]])
})

test_that("one thread equals two, and the seed works as in mice", {
  for (method in list(NULL, "cart", "rf")) {
    one <- quiet_mice(gapped, m = 3, method = method, threads = 1)
    expect_identical(quiet_mice(gapped, m = 3, method = method, threads = 2)$imp, one$imp)
  }
  expect_identical(withr::with_seed(1, quiet_mice(gapped, seed = NA))$imp, quiet_mice(gapped)$imp)
  expect_false(identical(quiet_mice(gapped, seed = 2)$imp, quiet_mice(gapped)$imp))
})

test_that("units do not matter", {
  methods <- c("pmm", "norm", "norm", "logreg", "polyreg", "polr")
  base <- quiet_mice(gapped, method = methods, maxit = 1)
  for (unit in c(1e-150, 1e-3, 1e150)) {
    scaled <- transform(gapped, x = x * unit, y = (y + 100) * unit)
    imp <- quiet_mice(scaled, method = methods, maxit = 1)
    expect_equal(imp$imp$y / unit - 100, base$imp$y, tolerance = 1e-6)
    expect_identical(imp$imp$nominal, base$imp$nominal)
  }
})

test_that("copies predict each other, and follow the rest where both are missing", {
  table <- transform(truth[c("x", "y")], copy = 250 * y)
  table <- with_random_gaps(table, 0.5, columns = c("y", "copy"))
  expect_warning(imp <- quiet_mice(table, method = "norm"), "Number of logged events: 1")
  expect_identical(imp$loggedEvents$meth, "collinear")
  filled <- mids_table(imp)
  expect_equal(filled$copy, 250 * filled$y, tolerance = 1e-3)
  both <- is.na(table$y) & is.na(table$copy)
  expect_gt(cor(filled$y[both], truth$x[both]), 0.8)
})

test_that("a copy of a factor decides it", {
  table <- data.frame(nominal = gapped$nominal, z = truth$z, copy = truth$nominal)
  expect_identical(mids_table(suppressWarnings(quiet_mice(table)))$nominal, truth$nominal)
})

test_that("a near copy is found in a sorted table", {
  for (seed in 1:5) {
    withr::local_seed(seed)
    time <- seq(0, 1, length.out = 2000)
    table <- data.frame(time, copy = rnorm(2000, time, 0.008), z = rnorm(2000, time, 0.1))
    both <- sort(sample(2000, 400))
    table[both, 1:2] <- NA
    expect_warning(imp <- quiet_mice(table, m = 1), "logged events: 1")
    expect_gt(cor(imp$imp$time[[1]], time[both]), 0.8)
  }
})

test_that("a factor and its labels or codes follow the rest where both are missing", {
  withr::local_seed(1)
  group <- sample(5, 1000, TRUE)
  codes <- c(5L, 1L, 4L, 2L, 3L)
  for (copy in list(factor(letters[codes[group]]), codes[group])) {
    table <- data.frame(group = factor(group), copy, z = rnorm(1000, group, 0.25))
    table[1:200, 1:2] <- NA
    for (order in list(1:3, 3:1)) {
      expect_warning(filled <- mids_table(quiet_mice(table[order], m = 1)), "logged events: 1")
      expect_gt(mean(filled$copy[1:200] == copy[match(filled$group[1:200], group)]), 0.9)
      # A regression on z cannot find codes that are in no order.
      if (is.factor(copy) || order[1] == 1) expect_gt(mean((filled$group == group)[1:200]), 0.8)
    }
  }
  nested <- data.frame(group = factor(replace(group, 1:9, NA)), coarse = factor(group %in% 2:3))
  expect_null(quiet_mice(nested)$loggedEvents)
})

test_that("a column that no model needs may hold anything", {
  id <- paste0("p", rep(1:5001, 2))
  table <- data.frame(x = c(NA, sin(2:10002)), y = cos(1:10002), id, ratio = c(Inf, 2:10002))
  predictors <- matrix(c(1, 1, 0, 0), 4, 4, byrow = TRUE)
  impute <- function(data, ...) mids_table(quiet_mice(data, m = 1, ...))
  filled <- impute(table[1:2])
  for (data in list(table, transform(table, id = factor(id)))) {
    expect_identical(impute(data, predictorMatrix = predictors), cbind(filled, data[3:4]))
    expect_warning(quiet_mice(data, maxit = 0), "logged events: 2")
  }
  expect_warning(expect_identical(impute(table[1:3])$x, filled$x), "logged events: 1")
  expect_error(impute(table[-3]), '"ratio" must hold finite values')
  expect_error(impute(transform(table[-4], id = factor(id))), '"id" must have at most 5,000')
  table$id[1] <- NA
  expect_warning(impute(table[1:3]), '"id" is left as it is: too many categories')
})

test_that("`defaultMethod` needs only the kinds of column that have gaps", {
  three <- c("norm", "logreg", "polyreg")
  imp <- quiet_mice(transform(gapped, ordinal = truth$ordinal), defaultMethod = three)
  expect_identical(unname(imp$method), c("norm", "norm", three, ""))
  expect_error(quiet_mice(gapped, defaultMethod = three), "four method names")
})

test_that("more columns than rows keeps the strongest predictors", {
  wide <- withr::with_seed(1, as.data.frame(matrix(rnorm(40 * 60), 40)))
  wide$V1 <- c(rep(NA, 10), 3 * wide$V2[-(1:10)] + wide$V1[-(1:10)])
  expect_warning(imp <- quiet_mice(wide, m = 10), "logged events")
  expect_identical(imp$loggedEvents$meth, "screened")
  expect_gt(agreement(imp, "V1", wide$V2), 0.6)
})

test_that("columns of every class are filled and keep it", {
  table <- data.frame(
    x = truth$x, text = as.character(truth$nominal), flag = truth$binary == "yes",
    day = as.Date("2020-01-01") + round(100 * truth$y), count = as.integer(10 * truth$z),
    time = as.POSIXct("2020-01-01", tz = "Asia/Tokyo") + 1e5 * truth$x + 1e4 * truth$z,
    constant = 7
  )
  expect_warning(imp <- quiet_mice(with_random_gaps(table)), "logged events: 1")
  filled <- mids_table(imp)
  expect_false(anyNA(filled))
  expect_identical(filled[0, ], table[0, ])
  expect_identical(filled$constant, table$constant)
  skip_if_not_installed("mice")
  expect_identical(mice::complete(imp), filled)
  continued <- mice::complete(mice::mice.mids(imp, printFlag = FALSE))
  expect_false(anyNA(continued))
  expect_identical(continued$day, filled$day)
})

test_that("names are never read as code", {
  odd <- rlang::set_names(gapped, c("body mass", "a + b", "`", "{x}", "stop()", "\u00e9"))
  for (calltype in c("pred", "formula")) {
    imp <- quiet_mice(odd, calltype = calltype)
    expect_identical(unname(imp$imp), unname(quiet_mice(gapped)$imp))
  }
})

test_that("a cell that stays missing is explained", {
  table <- transform(gapped, empty = NA, id = replace(paste0("id", 1:300), 1, NA))
  expect_warning(imp <- quiet_mice(table), '"empty".*no observed value.*"id".*identifier')
  expect_false(anyNA(mids_table(imp)[1:6]))
  expect_warning(quiet_mice(gapped[1:2], method = c("", "pmm")), '"y" keeps missing cells.*"x"')
})

test_that("ignored rows are imputed and teach nothing", {
  ignore <- seq_len(300) > 200
  altered <- gapped
  altered$y[ignore] <- 1e9 * altered$y[ignore]
  for (method in c("norm.predict", "cart")) {
    fills <- lapply(list(gapped, altered), function(table) {
      table <- cbind(table[c("x", "y")], z = truth$z)
      mids_table(quiet_mice(table, method = method, ignore = ignore, maxit = 1))
    })
    expect_false(anyNA(fills[[2]]))
    expect_equal(fills[[1]]$x[!ignore], fills[[2]]$x[!ignore], tolerance = 1e-6)
  }
})

test_that("`where` can take in observed cells and leave out missing ones", {
  where <- is.na(gapped)
  where[, "y"] <- TRUE
  imp <- quiet_mice(gapped, where = where)
  expect_identical(rownames(imp$imp$y), rownames(gapped))
  expect_gt(agreement(imp, "y"), 0.6)
  expect_identical(nrow(quiet_mice(gapped, where = "none")$imp$x), 0L)
})

test_that("a matrix, blocks and formulas that say the same give the same", {
  table <- gapped[c("x", "y", "z")]
  base <- quiet_mice(table)$imp
  expect_identical(quiet_mice(table, blocks = list(c("x", "y"), "z"))$imp, base)
  expect_identical(quiet_mice(table, formulas = list(x + y ~ z, z ~ .))$imp, base)
  expect_identical(quiet_mice(table, calltype = "formula")$imp, base)
  predictors <- matrix(1, 3, 3, dimnames = list(c("z", "y", "x"), names(table)))
  predictors["y", "x"] <- 0
  imp <- quiet_mice(table, pred = predictors)
  expect_identical(imp$imp, quiet_mice(table, formulas = list(x ~ ., y ~ z, z ~ .))$imp)
  expect_lt(abs(agreement(imp, "y")), 0.4)
})

test_that("the terms of a formula reach a native method", {
  table <- with_random_gaps(transform(truth["x"], y = x^2), columns = "y")
  imp <- quiet_mice(table, formulas = list(y ~ poly(x, 2)), method = "norm.predict")
  expect_equal(mids_table(imp)$y, truth$x^2, tolerance = 1e-6)
})

test_that("visit sequences, starting values and printing follow mice", {
  table <- truth[1:3]
  table$x[1:30] <- table$y[31:40] <- table$z[1:20] <- NA
  visits <- function(order) quiet_mice(table, visitSequence = order, maxit = 0)$visitSequence
  expect_identical(visits("monotone"), c("y", "z", "x"))
  expect_identical(visits("revmonotone"), c("x", "z", "y"))
  expect_identical(visits("arabic"), visits(3:1))
  monotone <- suppressWarnings(quiet_mice(table, visitSequence = "monotone", maxit = 1))
  expect_identical(rowSums(monotone$predictorMatrix), c(x = 2, y = 0, z = 1))
  expect_identical(mids_table(quiet_mice(gapped, data.init = truth, maxit = 0), 2), truth)
  expect_output(fast_mice(table, m = 2, maxit = 1), "iter imp variable\n  1   1  x  y  z\n  1   2")
})

test_that("the mids equals mice's own in all but the draws, and mice can work on it", {
  skip_if_not_installed("mice")
  withr::local_preserve_seed()
  ours <- quiet_mice(mice::nhanes2)
  theirs <- mice::mice(mice::nhanes2, m = 2, printFlag = FALSE, seed = 1)
  expect_named(ours, names(theirs))
  drawn <- c(
    "imp", "call", "formulas", "lastSeedValue", "chainMean", "chainVar", "loggedEvents", "date"
  )
  same <- setdiff(names(theirs), drawn)
  expect_identical(unclass(ours)[same], unclass(theirs)[same])
  expect_identical(lapply(ours$formulas, deparse), lapply(theirs$formulas, deparse))
  expect_identical(lapply(ours$imp, dimnames), lapply(theirs$imp, dimnames))
  expect_identical(dimnames(ours$chainMean), dimnames(theirs$chainMean))
  expect_identical(mice::ibind(ours, theirs)$m, 4)
  expect_identical(mice::mice.mids(ours, printFlag = FALSE)$iteration, 6)
  expect_true(all(mice::pool(with(ours, lm(chl ~ bmi)))$pooled$b > 0))
  expect_s3_class(plot(ours), "trellis")
})

test_that("bad input is named before any work", {
  refuses <- function(pattern, ..., data = gapped) {
    expect_output(expect_error(fast_mice(data, ...), pattern), NA)
  }
  refuses('"nonesuch"', method = "nonesuch")
  refuses('"norm" needs numbers.*"binary"', method = "norm")
  refuses('"logreg" needs two categories.*"x"', method = "logreg")
  refuses("`method` must have a value for each of the 6", method = c("pmm", "pmm"))
  misnamed <- matrix(1, 2, 2, dimnames = rep(list(c("x", "{w}")), 2))
  refuses('`predictorMatrix` must name only.*"\\{w\\}"', predictorMatrix = misnamed)
  refuses('`blocks`.*"w"', blocks = list("w"))
  refuses('`formulas`.*"w"', formulas = list(x ~ w))
  refuses('`visitSequence`.*"w"', visitSequence = c("x", "w"))
  refuses("`where` must be a matrix", where = matrix(TRUE))
  refuses("`ignore`", ignore = TRUE)
  refuses("`donors` must be a whole number", donors = 0)
  refuses("`donors` must be given", donors = 1, blots = list(x = list(donors = 2)))
  refuses("`maxit`", maxit = -1)
  refuses('`post` for "x"', post = c("1 +", character(5)))
  refuses('`data.init`.*"x"', data.init = gapped)
  refuses('"x" must hold finite', data = transform(gapped, x = x / 0))
  refuses("at least two columns", data = gapped[1])
})
