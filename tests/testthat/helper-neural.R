# Two linked factors, a number that follows one of them, a second that follows the first, and an
# amount that is zero in one group.
known_joint <- function(rows, seed = 1) {
  withr::local_seed(seed)
  group <- sample(c("a", "b", "c"), rows, replace = TRUE, prob = c(0.6, 0.3, 0.1))
  x <- rnorm(rows, mean = c(a = 0, b = 3, c = -3)[group])
  data.frame(
    group = factor(group),
    flag = runif(rows) < c(a = 0.9, b = 0.2, c = 0.5)[group],
    x = x,
    y = -x + rnorm(rows),
    amount = ifelse(group == "a", 0L, 1L + rpois(rows, 40)),
    row.names = NULL
  )
}
