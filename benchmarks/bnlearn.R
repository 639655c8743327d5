# Runs one bnlearn set-up: Rscript bnlearn.R REQUEST.json. Prints the arcs and the learner's seconds as JSON.
suppressMessages(library(bnlearn))
request <- jsonlite::fromJSON(commandArgs(TRUE)[1])
data <- read.csv(request$table, stringsAsFactors = TRUE, check.names = FALSE)
data[] <- lapply(data, function(column) if (is.factor(column)) column else as.numeric(column))
stated <- request$statements
arguments <- list(data)
if (request$learner == "pc.stable") {
  if (all(sapply(data, is.factor))) arguments$test <- "mi"
} else if (!is.null(request$score)) {
  arguments$score <- request$score
}
if (length(stated) && request$use == "required") arguments$whitelist <- stated[c("from", "to")]
if (length(stated) && request$use == "prior") {
  # Castelo-Siebes priors, with next to no mass left for a stated pair being unlinked.
  arguments$prior <- "cs"
  arguments$beta <- data.frame(
    from = c(stated$from, stated$to), to = c(stated$to, stated$from),
    prob = c(stated$probability, 1 - stated$probability) * (1 - 1e-6)
  )
}
times <- numeric()
while (!length(times) || sum(times) < request$budget) {
  start <- Sys.time()
  fit <- suppressWarnings(do.call(request$learner, arguments))
  times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
}
seconds <- median(if (length(times) > 1) times[-1] else times)
cat(jsonlite::toJSON(list(arcs = unname(arcs(fit)), seconds = seconds), auto_unbox = TRUE, digits = NA))
