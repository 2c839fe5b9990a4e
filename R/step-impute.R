#' Fill missing values in a recipe
#'
#' A step for the recipes package. `prep()` fits [infill()] to the training rows, and `bake()` fills
#' any rows from that fit. A row's best guess depends on the training rows and on its own cells
#' alone, so resampling gives an honest estimate of a model's error.
#'
#' One model covers the columns in `...` and in `impute_with`. Any of them may have gaps in new
#' rows, also one that was complete in training, but only those in `...` are changed. Outcomes are
#' refused: they would leak into the predictors, and are unknown when a model predicts.
#'
#' A prepared step holds the training rows of those columns. Reading it with [readRDS()] loads
#' infill, so a saved workflow predicts in a new R process.
#'
#' @param recipe A recipe. The step is added to the end of its steps.
#' @param ... Selectors of the columns to fill. See `recipes::selections`.
#' @param impute_with Selectors of further columns to learn from, joined by `c()`. By default, all
#'   predictors.
#' @inheritParams infill
#' @param options A named list of other arguments of [infill()], such as `bounds`, `types` or the
#'   method's settings. `threads` is 1 unless it is given here, since resamples often run side by
#'   side.
#' @param seed A whole number that fixes the fit. By default it is drawn when the step is added, so
#'   that sequential and parallel resampling agree.
#' @param role Not used, since the step makes no column.
#' @param skip Whether `bake()` skips the step for new data.
#' @param id A name for the step that is unique in the recipe.
#' @return `recipe`, with the step added. After `prep()`, the step's `fit` is a fit like that of
#'   [infill()], which `summary()` and `plot()` take.
#' @section Tuning:
#' `method = tune()` works with a grid that lists the methods, such as
#' `data.frame(method = c("auto", "forest"))`.
#' @section Tidying:
#' `tidy()` gives a tibble with a row for each selector or, after `prep()`, each column to fill:
#' `terms`, `method`, `filled` (the cells filled in the training rows) and `id`.
#' @export
#' @examplesIf rlang::is_installed("recipes")
#' recipe <- recipes::recipe(Temp ~ ., data = airquality[1:120, ]) |>
#'   step_impute_infill(recipes::all_predictors(), seed = 1) |>
#'   recipes::prep()
#' recipes::bake(recipe, airquality[148:153, ])
#' recipes::tidy(recipe, number = 1)
step_impute_infill <- function(recipe, ..., impute_with = NULL, method = "auto", options = list(),
                               seed = NULL, role = NA, skip = FALSE,
                               id = recipes::rand_id("impute_infill")) {
  rlang::check_installed("recipes", "to use `step_impute_infill()`.")
  call <- environment()
  if (!inherits(recipe, "recipe")) abort_argument("recipe", "a recipe", recipe, call)
  check_step_options(options, method, call)
  step <- recipes::step(
    subclass = "impute_infill", terms = check_selectors(rlang::enquos(...), call),
    impute_with = helper_selectors(rlang::enquo(impute_with)), method = method, options = options,
    seed = new_run(seed)$seed, columns = NULL, fit = NULL, role = role, trained = FALSE,
    skip = check_flag(skip), id = id
  )
  # R loads a namespace when it reads a reference to it, and with it come the step's methods.
  attr(step, "package") <- topenv()
  recipes::add_step(recipe, step)
}

# A name among the selectors is a misspelt argument, or a setting that belongs in `options`.
check_selectors <- function(selectors, call) {
  named <- setdiff(rlang::names2(selectors), "")
  if (length(named) > 0) {
    cli::cli_abort(c(
      "{.arg {named[1]}} is not an argument of the step.",
      i = "Give the other arguments of {.fn infill} as a list in {.arg options}."
    ), call = call)
  }
  selectors
}

# Older versions of recipes taught users to wrap these selectors in imp_vars().
helper_selectors <- function(selector) {
  if (rlang::quo_is_null(selector)) {
    return(list(rlang::new_quosure(quote(recipes::all_predictors()), baseenv())))
  }
  if (rlang::quo_is_call(selector, "imp_vars", ns = c("", "recipes"))) {
    return(lapply(rlang::call_args(selector), rlang::as_quosure, rlang::quo_get_env(selector)))
  }
  list(selector)
}

# The entries of `options` that are arguments of infill(); the others are the method's settings.
step_arguments <- c(
  "draws", "types", "carry", "bounds", "applies", "rules", "relations", "augment", "ratio",
  "threads", "progress"
)

check_step_options <- function(options, method, call) {
  if (!is.list(options) || any(rlang::names2(options) == "")) {
    abort_argument("options", "a named list", options, call)
  }
  taken <- intersect(names(options), c("data", "method", "m", "seed"))
  if (length(taken) > 0) {
    cli::cli_abort(c(
      "{.arg options} must not hold {.arg {taken[1]}}.",
      i = "The step makes one imputation, and has its own {.arg method} and {.arg seed}."
    ), call = call)
  }
  # A call is the placeholder of tune(), which is replaced before prep().
  if (!is.call(method)) {
    method_settings(find_method(method, call), method, step_settings(options), call)
  }
}

step_settings <- function(options) {
  options[!names(options) %in% step_arguments]
}

#' @exportS3Method recipes::prep
prep.step_impute_infill <- function(x, training, info = NULL, ...) { # nolint: object_name_linter.
  call <- environment()
  x$columns <- unname(recipes::recipes_eval_select(x$terms, training, info))
  x$trained <- TRUE
  if (length(x$columns) == 0) {
    return(x)
  }
  used <- union(x$columns, recipes::recipes_eval_select(x$impute_with, training, info))
  outcomes <- intersect(used, info$variable[info$role %in% "outcome"])
  if (length(outcomes) > 0) {
    cli::cli_abort(c(
      "The step must not use the outcome {.val {outcomes[1]}}: it would leak into the predictors.",
      i = "Select {.code all_predictors()}, and drop the rows that lack an outcome."
    ), call = call)
  }
  arguments <- x$options[names(x$options) %in% step_arguments]
  arguments$threads <- step_threads(x)
  x$fit <- rlang::exec(
    fit_infill, training[names(training) %in% used], x$method,
    settings = step_settings(x$options), seed = x$seed, !!!arguments, call = call
  )
  x
}

step_threads <- function(step) {
  step$options[["threads"]] %||% 1L
}

#' @exportS3Method recipes::bake
bake.step_impute_infill <- function(object, new_data, ...) { # nolint: object_name_linter.
  if (length(object$columns) == 0) {
    return(new_data)
  }
  used <- object$fit$schema$names
  recipes::check_new_data(used, object, new_data)
  filled <- stats::predict(
    object$fit, new_data[used],
    threads = step_threads(object), progress = object$options[["progress"]]
  )
  new_data[object$columns] <- filled[object$columns]
  new_data
}

#' @export
print.step_impute_infill <- function(x, width = max(20, getOption("width") - 30), ...) {
  recipes::print_step(x$columns, x$terms, x$trained, "Imputation by infill for ", width)
  invisible(x)
}

#' @exportS3Method generics::tidy
tidy.step_impute_infill <- function(x, ...) { # nolint: object_name_linter.
  terms <- if (x$trained) x$columns else recipes::sel2char(x$terms)
  filled <- NA_integer_
  if (!is.null(x$fit)) {
    index <- match(terms, x$fit$schema$names[x$fit$schema$modelled])
    filled <- replace(count_fills(x$fit)$filled[index], is.na(index), 0L)
  }
  method <- if (is.call(x$method)) NA_character_ else x$method
  tibble::tibble(terms = terms, method = method, filled = filled, id = x$id)
}

#' @exportS3Method generics::tunable
tunable.step_impute_infill <- function(x, ...) { # nolint: object_name_linter.
  tibble::tibble(
    name = "method", call_info = list(NULL), source = "recipe", component = "step_impute_infill",
    component_id = x$id
  )
}

#' @exportS3Method generics::required_pkgs
required_pkgs.step_impute_infill <- function(x, ...) { # nolint: object_name, object_length.
  "infill"
}
