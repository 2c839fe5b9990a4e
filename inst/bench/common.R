# The method that every benchmark shares. Scripts take `name=value` arguments:
#   tables=FOLDER   CSV files, at any depth; a column named `target` is the label
#   only=a,b        just these tables
#   rows=N          at most this many rows of each
#   threads=N       for both sides of a timing
#   store=FOLDER    keeps each finished result, so that a stopped run resumes

`%||%` <- function(value, default) if (is.null(value)) default else value

# The script's arguments over its defaults, each converted to the type of its default.
bench_options <- function(...) {
  options <- list(tables = "", only = character(), rows = Inf, threads = 2, store = "")
  options <- utils::modifyList(options, list(...))
  for (argument in commandArgs(trailingOnly = TRUE)) {
    name <- sub("=.*", "", argument)
    if (!name %in% names(options)) {
      stop("Unknown option `", name, "`. Known: ", toString(names(options)), call. = FALSE)
    }
    values <- strsplit(sub("^[^=]*=", "", argument), ",", fixed = TRUE)[[1]]
    options[[name]] <- methods::as(values, class(options[[name]]))
  }
  options
}

table_files <- function(options) {
  files <- list.files(options$tables, "\\.csv(\\.gz)?$", recursive = TRUE, full.names = TRUE)
  stats::setNames(files, sub("\\.csv.*", "", basename(files)))
}

# Complete rows only, with numeric columns standardised unless they keep their `own_units`. `adult`
# means its first 5,000 such rows unless `whole` is set.
read_tables <- function(options, target = FALSE, whole = FALSE, own_units = FALSE) {
  files <- table_files(options)
  if (length(options$only) > 0) files <- files[names(files) %in% options$only]
  if (length(files) == 0) stop("No table found. Give `tables=FOLDER`.", call. = FALSE)
  Map(function(file, name) {
    data <- utils::read.csv(file, stringsAsFactors = TRUE)
    if (!target) data$target <- NULL
    data <- data[stats::complete.cases(data), , drop = FALSE]
    if (name == "adult" && !whole) data <- utils::head(data, 5000)
    if (nrow(data) > options$rows) {
      # Some files are sorted by class, so take rows at even steps, not the first ones.
      data <- data[round(seq(1, nrow(data), length.out = options$rows)), , drop = FALSE]
    }
    if (own_units) droplevels(data) else standardise(data)
  }, files, names(files))
}

standardise <- function(data) {
  varying <- vapply(data, function(x) is.numeric(x) && stats::sd(x) > 0, logical(1))
  data[varying] <- lapply(data[varying], function(x) as.vector(scale(x)))
  rownames(data) <- NULL
  droplevels(data)
}

# Simulated columns that share four hidden factors, every other one through a curve. The loadings
# come first, so that one seed gives one population at any number of rows.
related <- function(rows, columns) {
  loadings <- matrix(stats::rnorm(4 * columns, sd = 0.5), 4)
  factors <- matrix(stats::rnorm(rows * 4), rows)
  list2DF(lapply(stats::setNames(seq_len(columns), paste0("x", seq_len(columns))), function(j) {
    signal <- drop(factors %*% loadings[, j])
    (if (j %% 2 == 0) signal else 2 * tanh(signal)) + stats::rnorm(rows, sd = 0.3)
  }))
}

# Hides each cell with probability `prop`. Mask 1 is the one that headline figures use.
hide_cells <- function(data, mask = 1, prop = 0.3) {
  set.seed(mask)
  data[matrix(stats::runif(nrow(data) * ncol(data)) < prop, nrow(data))] <- NA
  data
}

# MAE and RMSE over the hidden numeric cells, and the share of hidden categories filled wrongly.
# Independent of score_imputation(), so that peers can be scored in an R that lacks the package.
fill_errors <- function(filled, incomplete, truth) {
  hidden <- is.na(incomplete)
  numeric <- vapply(truth, is.numeric, logical(1))
  gaps <- (as.matrix(filled[numeric]) - as.matrix(truth[numeric]))[hidden[, numeric]]
  wrong <- (as.matrix(filled[!numeric]) != as.matrix(truth[!numeric]))[hidden[, !numeric]]
  data.frame(mae = mean(abs(gaps)), rmse = sqrt(mean(gaps^2)), pfc = mean(wrong))
}

timed <- function(code) {
  gc()
  start <- Sys.time()
  value <- code
  list(value = value, seconds = as.numeric(Sys.time() - start, units = "secs"))
}

# The median time of up to `most` runs, fewer once they have taken `enough` seconds together, and
# the value of the last. NULL and NA if `run()` stops.
timed_repeatedly <- function(run, most = 5, enough = 1) {
  seconds <- numeric()
  while (length(seconds) < most && sum(seconds) < enough) {
    last <- timed(tryCatch(run(), error = function(error) NULL))
    seconds <- c(seconds, last$seconds)
  }
  list(value = last$value, seconds = if (is.null(last$value)) NA else stats::median(seconds))
}

# The most memory that this process has held so far. Linux only.
peak_gb <- function() {
  line <- grep("^VmHWM", readLines("/proc/self/status"), value = TRUE)
  as.numeric(gsub("[^0-9]", "", line)) * 1024 / 1e9
}

# The value of `code`, read from the store if an earlier run finished it.
stored <- function(options, key, code) {
  if (!nzchar(options$store)) {
    return(code)
  }
  file <- file.path(options$store, paste0(paste(key, collapse = "-"), ".rds"))
  if (!file.exists(file)) {
    dir.create(options$store, showWarnings = FALSE, recursive = TRUE)
    draft <- paste0(file, ".part")
    saveRDS(force(code), draft)
    file.rename(draft, file)
  }
  readRDS(file)
}

# The numbers of the replicates, in batches to store, so that a stopped run loses little.
replicate_batches <- function(options, size = 50) {
  replicates <- options$first - 1 + seq_len(options$replicates)
  unname(split(replicates, (replicates - 1) %/% size))
}

# One data frame from `measure(...)` on every combination of the named vectors.
over_grid <- function(measure, ...) {
  grid <- expand.grid(..., stringsAsFactors = FALSE)
  do.call(rbind, lapply(seq_len(nrow(grid)), function(row) {
    case <- grid[row, , drop = FALSE]
    cbind(case, do.call(measure, as.list(case)), row.names = NULL)
  }))
}

geometric_mean <- function(ratios) {
  exp(mean(log(ratios[is.finite(ratios)])))
}

# The instruction set that the core runs, where Linux lists the processor's flags.
instruction_set <- function() {
  if (!file.exists("/proc/cpuinfo")) {
    return(R.version$arch)
  }
  flags <- scan("/proc/cpuinfo", "", quote = "", quiet = TRUE)
  sets <- c("baseline", "avx2", "avx512")[c(TRUE, c("avx2", "avx512vl") %in% flags)]
  sets[match(Sys.getenv("INFILL_SIMD"), sets, nomatch = length(sets))]
}

print_results <- function(results, options) {
  set <- instruction_set()
  cat("\n", R.version.string, ", ", set, ", threads: ", options$threads, "\n", sep = "")
  print(results, digits = 3, row.names = FALSE)
}
