# Times salso on a CSV of draws, one in each row: Rscript salso.R DRAWS.csv. Prints JSON.
draws <- as.matrix(read.csv(commandArgs(TRUE)[1], header = FALSE))
median_seconds <- function(call, times) {
  call()
  median(replicate(times, {
    start <- Sys.time()
    call()
    as.numeric(Sys.time() - start, units = "secs")
  }))
}
set.seed(0)
estimate <- function() suppressWarnings(salso::salso(draws, loss = salso::VI()))
cat(jsonlite::toJSON(auto_unbox = TRUE, digits = NA, list(
  many = median_seconds(function() salso::VI(draws, draws[1, ]), 15),
  estimate = median_seconds(estimate, 3),
  labels = as.integer(estimate())
)))
