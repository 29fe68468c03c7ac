# Time coxph on a table of time, event and ready-made features. Prints the best of three runs, in seconds.
library(survival)
table <- read.csv(commandArgs(TRUE)[1])
cat(min(replicate(3, system.time(coxph(Surv(time, event) ~ ., table))[["elapsed"]])))
