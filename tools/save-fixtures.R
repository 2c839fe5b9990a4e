# Saves a small fit of each kind in the current format, for tests/testthat/test-saved-fits.R.
# Run it once for each new format. Files of earlier formats stay, since they must still open.
source("tools/setup.R")
set_up()
library(infill)

file <- sprintf("tests/testthat/fixtures/format-%d.rds", asNamespace("infill")$fit_format)
if (file.exists(file)) stop(file, " exists, and must not be replaced.", call. = FALSE)

set.seed(1)
data <- data.frame(x = stats::rnorm(60), group = gl(3, 20, labels = c("a", "b", "c")))
data$y <- 2 * data$x^2 + as.integer(data$group) + stats::rnorm(60, sd = 0.3)
data$day <- as.Date("2020-01-01") + round(20 * data$x)
# Repeated rows, so that the default method stores its index of them.
data <- make_missing(rbind(data, data), 0.15)
new_rows <- data[!stats::complete.cases(data), ][1:10, ]

fits <- list(
  auto = infill(data, effort = 0.25),
  auto_draws = infill(data, m = 2),
  auto_rules = infill(data, effort = 0.25, rules = ~ y < 20 + x),
  mixture = infill(data, "mixture", components = 2, effort = 0),
  tdm = tdm(data, iterations = 10, width = 4),
  tdm_paper = tdm(data, preset = "paper", iterations = 10, width = 4),
  tdm_draws = tdm(data, m = 2, iterations = 10, width = 4),
  ot = infill(data, "ot", iterations = 10),
  forest = infill(data, "forest", trees = 2, sweeps = 3),
  forest_draws = infill(data, "forest", m = 2, trees = 2, sweeps = 3),
  chained = infill(data, "chained", sweeps = 2),
  chained_draws = infill(data, "chained", m = 2, sweeps = 2),
  dae = infill(data, "dae", steps = 50, widths = 8, members = 1)
)
synthesizers <- list(
  ctgan = ctgan(data, steps = 300, generator = c(16, 16), noise_size = 8),
  tgan = tgan(data, steps = 300, generator = c(16, 16), noise_size = 8)
)

dir.create(dirname(file), showWarnings = FALSE)
saveRDS(compress = "xz", file = file, list(
  fits = fits, new_rows = new_rows,
  completed = lapply(fits, completed, i = 1),
  predicted = lapply(fits, predict, new_rows, i = 1),
  synthesizers = synthesizers,
  synthesized = lapply(synthesizers, synthesize, n = 200, seed = 1)
))
