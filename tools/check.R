# Builds the tarball, which runs the vignettes, and runs R CMD check on it. Any error or warning
# fails, and so does any note but those below. Needs pandoc. The tests are left to tools/test.R.
source("tools/setup.R")
use_library(".library")
install_dependencies(suggested = c("knitr", "rmarkdown"))

# Patterns of whole paragraphs of a note, with single spaces.
expected_notes <- c(
  # The package runs without them, and Debian does not build them all.
  "Packages? suggested but not available for checking:( '[[:alnum:].]+',?)+",
  # rlemon keeps LEMON's headers in another folder, where src/Makevars finds them.
  "'LinkingTo' for 'rlemon' is unused as it has no 'include' directory",
  # Debian's R compiles with debug symbols, which are nine tenths of the library.
  "installed size is [0-9.]+Mb sub-directories of 1Mb or more:( (R|doc|libs) [0-9.]+Mb)+"
)

is_expected <- function(note) {
  paragraphs <- trimws(gsub("\\s+", " ", strsplit(note, "\n\n")[[1]]))
  paragraphs <- chartr("\u2018\u2019", "''", paragraphs)
  all(grepl(paste0("^(", paste(expected_notes, collapse = "|"), ")$"), paragraphs))
}

checkout <- setwd(tempdir())
if (r_command(c("build", shQuote(checkout))) != 0) stop("R CMD build failed.", call. = FALSE)
Sys.setenv("_R_CHECK_FORCE_SUGGESTS_" = "false")
# Otherwise R asks systemd for the time zone, and a machine without it turns that into a note.
Sys.setenv(TZ = "UTC")
flags <- c("--no-manual", "--no-tests", "--no-vignettes", "--run-donttest")
status <- r_command(c("check", flags, Sys.glob("infill_*.tar.gz")))

results <- tools::check_packages_in_dir_details(logs = "infill.Rcheck/00check.log")
results <- results[!results$Status %in% c("OK", "SKIPPED", "INFO"), ]
faults <- results[results$Status != "NOTE" | !vapply(results$Output, is_expected, NA), ]
if (status != 0 || nrow(faults) > 0) {
  if (any(grepl("can be installed", faults$Check))) {
    writeLines(readLines("infill.Rcheck/00install.out"))
  }
  stop("R CMD check found fault with: ", toString(faults$Check), call. = FALSE)
}
