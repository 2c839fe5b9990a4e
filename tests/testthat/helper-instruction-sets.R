# The value of `compute(...)` under each instruction set, named by the set. A processor that lacks
# one runs its widest instead. The set is fixed once a kernel has run, so each gets a new process.
under_each_instruction_set <- function(compute, ...) {
  testthat::skip_if_not_installed("callr")
  sets <- c("baseline", "avx2", "avx512")
  environment(compute) <- asNamespace("infill")
  lapply(rlang::set_names(sets), function(set) {
    variables <- c(callr::rcmd_safe_env(), INFILL_SIMD = set)
    callr::r(compute, list(...), env = variables, package = TRUE)
  })
}
