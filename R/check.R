# Checks of single arguments. Each returns the value, or names the argument, the rule and the value.

abort_argument <- function(arg, rule, value, call) {
  cli::cli_abort("{.arg {arg}} must be {rule}, not {describe_value(value)}.", call = call)
}

describe_value <- function(value) {
  if (is.atomic(value) && length(value) == 1) {
    return(rlang::as_label(value))
  }
  paste0("an object of class ", class(value)[1], " and length ", length(value))
}

is_number <- function(x) {
  is.numeric(x) && length(x) == 1 && is.finite(x)
}

check_count <- function(x, min = 1, max = .Machine$integer.max,
                        arg = caller_arg(x), call = caller_env()) {
  if (!is_number(x) || x != round(x) || x < min || x > max) {
    bounded <- max < .Machine$integer.max || (is_number(x) && x > max)
    range <- if (bounded) paste("from", min, "to", max) else paste("of at least", min)
    abort_argument(arg, paste("a whole number", range), x, call)
  }
  as.integer(x)
}

# With `strict`, `min` itself is not allowed.
check_number <- function(x, min = 0, max = Inf, strict = FALSE,
                         arg = caller_arg(x), call = caller_env()) {
  if (!is_number(x) || x < min || x > max || (strict && x == min)) {
    rule <- paste("a number", if (strict) "above" else "of at least", min)
    abort_argument(arg, if (is.finite(max)) paste(rule, "and at most", max) else rule, x, call)
  }
  as.double(x)
}

check_flag <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (!rlang::is_bool(x)) abort_argument(arg, "TRUE or FALSE", x, call)
  x
}

# mice and missForest take a number for a flag, and round a count such as `ncol(x) / 3` down.
check_switch <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (is_number(x)) x != 0 else check_flag(x, arg, call)
}

check_rounded_count <- function(x, ..., arg = caller_arg(x), call = caller_env()) {
  check_count(if (is_number(x) && x >= 1) floor(x) else x, ..., arg = arg, call = call)
}

check_choice <- function(x, choices, arg = caller_arg(x), call = caller_env()) {
  if (!rlang::is_string(x) || !x %in% choices) {
    abort_argument(arg, paste("one of", toString(dQuote(choices, FALSE))), x, call)
  }
  x
}

# Like match.arg(), with an error that names the argument.
match_keyword <- function(word, keywords, arg = caller_arg(word), call = caller_env()) {
  if (is.null(word) || identical(word, keywords)) {
    return(keywords[1])
  }
  found <- if (rlang::is_string(word)) keywords[pmatch(word, keywords)] else NA
  check_choice(if (is.na(found)) word else found, keywords, arg, call)
}

check_widths <- function(x, count = 1:8, arg = caller_arg(x), call = caller_env()) {
  whole <- is.numeric(x) && !anyNA(x) && all(x == round(x) & x >= 1 & x <= 4096)
  if (!whole || !length(x) %in% count) {
    how_many <- paste(unique(range(count)), collapse = " to ")
    abort_argument(arg, paste(how_many, "whole numbers from 1 to 4096"), x, call)
  }
  as.integer(x)
}
