# Time R's survival on a table of patients and one of intervals between draws.
# Prints a line for each job: a result to compare, and the seconds per call.
library(survival)
patients <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE)
intervals <- read.csv(commandArgs(TRUE)[2])

per_call <- function(run) {
  calls <- 1
  while ((first <- system.time(for (i in seq_len(calls)) run())[["elapsed"]]) < 0.2) calls <- calls * 2
  min(first, replicate(2, system.time(for (i in seq_len(calls)) run())[["elapsed"]])) / calls
}

jobs <- list(
  function() cox.zph(coxph(Surv(time, event) ~ age + arm + size + grade + score, patients))$table[1, "p"],
  function() cox.zph(coxph(Surv(time, event) ~ age + arm + size + stage + sex, patients))$table[1, "p"],
  function() coef(coxph(Surv(day, stop, event) ~ detected + age + arm, intervals))[[1]],
  function() survdiff(Surv(time, event) ~ arm, patients)$chisq,
  function() min(survfit(Surv(time, event) ~ 1, patients, conf.type = "log-log")$surv)
)
for (job in jobs) cat(sprintf("%.15g %.15g\n", job(), per_call(job)))
