# Time Gray's test in cmprsk on a table of time, event and group.
# Prints the statistic, the seconds per call of cuminc, and the seconds per call of its compiled routine alone.
table <- read.csv(commandArgs(TRUE)[1])

per_call <- function(run) {
  calls <- 1
  while (system.time(for (i in seq_len(calls)) run())[["elapsed"]] < 0.3) calls <- calls * 2
  min(replicate(3, system.time(for (i in seq_len(calls)) run())[["elapsed"]])) / calls
}

# Record the compiled calls that one run makes. Those for the test are the ones that see every patient.
recorded <- list()
watched <- cmprsk::cuminc
environment(watched) <- list2env(list(.Fortran = function(...) {
  recorded[[length(recorded) + 1]] <<- list(...)
  do.call(base::.Fortran, list(...), envir = asNamespace("cmprsk"))
}), parent = asNamespace("cmprsk"))
statistic <- watched(table$time, table$event, table$group)$Tests["1", "stat"]
test <- Filter(function(arguments) length(arguments[[2]]) == nrow(table), recorded)[[1]]
bare <- eval(call("function", NULL, as.call(c(quote(.Fortran), test))), asNamespace("cmprsk"))

whole <- function() cmprsk::cuminc(table$time, table$event, table$group)
cat(sprintf("%.15g", c(statistic, per_call(whole), per_call(bare))))
