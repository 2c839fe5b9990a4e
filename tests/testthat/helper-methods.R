# A method with no model to speak of, for tests of what surrounds a method: means and modes, or
# observed values at random.
method_plain <- function() {
  fill <- function(model, table, settings, run) {
    values <- lapply(seq_along(model), function(column) {
      known <- model[[column]]
      count <- sum(is.na(table$values[, column]))
      if (run$draws) {
        return(known[ceiling(length(known) * draw_uniform(count, branch_run(run, column)$seed))])
      }
      rep(if (table$levels[column] > 0) which.max(tabulate(known + 1)) - 1 else mean(known), count)
    })
    list(values = values, probabilities = vector("list", length(values)))
  }
  list(
    label = "means and modes",
    can_draw = TRUE,
    settings = function(size = 1, call) list(size = check_count(size, call = call)),
    fit = function(table, settings, run) {
      model <- lapply(table_columns(table$values), function(x) x[!is.na(x)])
      list(model = model, fills = fill(model, table, settings, run))
    },
    predict = fill
  )
}

# Adds methods to the package's list until the calling test ends.
local_methods <- function(..., frame = parent.frame()) {
  original <- asNamespace("infill")$infill_methods
  methods <- c(original(), list(...))
  replace <- function(value) utils::assignInNamespace("infill_methods", value, "infill")
  replace(function() methods)
  withr::defer(replace(original), envir = frame)
}

# Watches a binding until the calling test ends. The result's `rows` grows by the number of rows of
# each `table` that the binding receives.
local_rows_given_to <- function(name, frame = parent.frame()) {
  original <- asNamespace("infill")[[name]]
  seen <- new.env()
  spy <- function(...) {
    table <- list(...)[[match("table", names(formals(original)))]]
    seen$rows <- c(seen$rows, nrow(table$values))
    original(...)
  }
  utils::assignInNamespace(name, spy, "infill")
  withr::defer(utils::assignInNamespace(name, original, "infill"), envir = frame)
  seen
}

# Every method that infill() offers, and the plain one.
local_all_methods <- function(frame = parent.frame()) {
  local_methods(plain = method_plain, frame = frame)
  names(asNamespace("infill")$infill_methods())
}

fit_plain <- function(data, ...) {
  infill(data, "plain", ...)
}

# A fit with settings that make it quick, not good.
fit_cheaply <- function(data, name, ..., seed = 1, threads = 1) {
  cheap <- list(iterations = 5, epochs = 3, trees = 10)
  cheap <- cheap[names(cheap) %in% names(formals(find_method(name)$settings))]
  rlang::inject(infill(data, name, ..., !!!cheap, seed = seed, threads = threads))
}

# For tests of tables that are thin by design. Other warnings pass.
allow_thin <- function(code) {
  withCallingHandlers(code, infill_warning = function(warning) {
    if (grepl("says too little", conditionMessage(warning))) invokeRestart("muffleWarning")
  })
}
