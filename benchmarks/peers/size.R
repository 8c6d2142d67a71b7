# Seconds per relative size for 80% predictive power under the controlled sceptical p, for the z-values given.
source(file.path(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))), "replication_rules.R"))
power <- function(zo, c) {
  z <- uniroot(function(z) log(null_tail(z, c) / (4 * 0.025^2)), c(0.1, 2), tol = 1e-7)$root
  pnorm((zo * sqrt(c) - z * sqrt(1 + c / (zo^2 / z^2 - 1))) / sqrt(1 + c))
}
size <- function(zo) exp(uniroot(function(x) power(zo, exp(x)) - 0.8, c(-5, 5), tol = 1e-7)$root)
zo <- as.numeric(commandArgs(TRUE))
seconds <- cpu_seconds(sizes <- sapply(zo, size))
report(seconds = seconds / length(zo), sizes = sizes)
