# The sampler's conditionals in words, for summary(). src/r_draws.cpp gives them as codes.

# In the order of `Family`, `Link` and `DonorSource` in src/core.
family_names <- c("linear regression", "proportional odds", "multinomial regression")
scale_names <- c(NA, "a log", "a square-root", "a logit", "an asinh")
donor_names <- c(
  NA, "donors with similar predictions", "donors in a tree's leaf", "neighbouring rows",
  "the closest rows"
)

describe_sampler <- function(settings, kinds) {
  conditionals <- settings$sampler$conditionals
  vapply(seq_along(kinds$levels), function(column) {
    own <- lapply(conditionals, `[[`, column)
    toString(c(
      if (own$regression) describe_regression(own, kinds$levels[column]),
      describe_noise(own, kinds$levels[column]),
      if (own$response > 0) {
        paste("weighted by the regression of", encodeString(kinds$labels[own$response]))
      }
    ))
  }, "")
}

describe_regression <- function(conditional, levels) {
  scale <- scale_names[conditional$link]
  paste(c(
    if (levels == 2) "logistic regression" else family_names[conditional$family],
    if (!is.na(scale)) paste("on", scale, "scale"),
    if (conditional$curves > 0) "with non-linear terms"
  ), collapse = " ")
}

describe_noise <- function(conditional, levels) {
  donors <- donor_names[conditional$source]
  if (is.na(donors)) {
    return(if (levels == 0) "normal noise")
  }
  if (levels > 0) {
    return(paste0(if (conditional$regression) "mixed with ", "categories of ", donors))
  }
  if (conditional$gives_value) {
    return(paste("values of", donors))
  }
  paste(if (conditional$masses > 0) "point masses or residuals of" else "residuals of", donors)
}
