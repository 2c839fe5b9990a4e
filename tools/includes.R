# Checks that includes between the folders of src/core go one way, and that none is of R.

# A folder may include its own files and those of the layers before it.
layers <- list(
  "base", "simd", "linalg", "stats",
  c("regress", "tree", "nn", "transport", "relations"),
  c("mixture", "chained", "forest", "matching", "neural", "synth", "draws")
)
layer_of <- stats::setNames(rep(seq_along(layers), lengths(layers)), unlist(layers))

# The standard library, the intrinsics, LEMON and Eigen. R's and Rcpp's headers match none of them.
outside_headers <- "^<([a-z_]+|immintrin\\.h|lemon/.+|Eigen/.+)>$"

may_include <- function(folder, header) {
  other <- sub('^"core/([a-z]+)/[a-z0-9_]+\\.h"$', "\\1", header)
  grepl(outside_headers, header) || other == folder || isTRUE(layer_of[other] < layer_of[folder])
}

faults_in <- function(file) {
  folder <- dirname(file)
  path <- file.path("src/core", file)
  if (!folder %in% names(layer_of)) {
    return(paste(path, "is in a folder that tools/includes.R does not list."))
  }
  # A file of kernels is included through the macro INFILL_KERNELS.
  pattern <- '^\\s*#\\s*(include|define INFILL_KERNELS)\\s*([<"][^>"]+[>"]).*'
  headers <- sub(pattern, "\\2", grep(pattern, readLines(path), value = TRUE))
  is_allowed <- vapply(headers, may_include, NA, folder = folder)
  sprintf("%s may not include %s.", path, headers[!is_allowed])
}

files <- list.files("src/core", "\\.(h|cpp)$", recursive = TRUE)
faults <- unlist(lapply(files, faults_in))
writeLines(c(faults, sprintf("%d faults in %d files", length(faults), length(files))))
quit(status = as.integer(length(faults) > 0 || length(files) == 0))
