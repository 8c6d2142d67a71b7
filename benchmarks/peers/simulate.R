# CPU seconds per repetition of a plain loop over t.test and rma. Arguments: repetitions, then the numbers of studies.
# It cycles through the effects, heterogeneities and group sizes of Huang et al. (2025).
source(file.path(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))), "replication_rules.R"))
suppressMessages(library(metafor))
arguments <- as.numeric(commandArgs(TRUE))
effects <- c(0, -4.44, -24.37)
tau2 <- c(0, 19.5, 291.1)
grid <- expand.grid(k = arguments[-1], n = c(10, 20), tau2_a = tau2, tau2_h = tau2, mu_a = effects, mu_h = effects)

trial <- function(mu, tau2, variance, n) {
  treated <- rnorm(n, rnorm(1, mu, sqrt(tau2)), sqrt(variance))
  test <- t.test(treated, rnorm(n, 0, sqrt(variance)), alternative = "less", var.equal = TRUE)
  c(test$estimate[[1]] - test$estimate[[2]], test$stderr, test$p.value)
}
repetition <- function(s) {
  animals <- replicate(s$k, trial(s$mu_a, s$tau2_a, 90, s$n))
  fit <- tryCatch(rma(animals[1, ], sei = animals[2, ]), error = function(e) NULL)
  if (is.null(fit)) return(NULL)
  human <- trial(s$mu_h, s$tau2_h, 132.5, 107)
  nine_verdicts(rule_values(-fit$zval, -human[1] / human[2], (fit$se / human[2])^2, pr = human[3]))
}
set.seed(1)
scenarios <- lapply(rep_len(seq_len(nrow(grid)), arguments[1]), function(row) as.list(grid[row, ]))
invisible(lapply(scenarios[1:20], repetition))
report(seconds = cpu_seconds(lapply(scenarios, repetition)) / length(scenarios))
