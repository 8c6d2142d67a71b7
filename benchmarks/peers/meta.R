# Seconds per call of metafor and gamlss. Arguments: the job, and a CSV file.
suppressMessages({library(metafor); library(gamlss); library(jsonlite)})
arguments <- commandArgs(trailingOnly = TRUE)
d <- read.csv(arguments[2], stringsAsFactors = TRUE)
if (is.null(d$estimate)) {
  d$estimate <- d$estimate_o - d$estimate_r
  d$variance <- d$se_o^2 + d$se_r^2
}

seconds <- function(call, times) {
  call()
  median(replicate(3, system.time(for (i in seq_len(times)) call())[["elapsed"]])) / times
}
additive <- function(location, ...) rma(estimate, variance, mods = reformulate(location), data = d, ...)
multiplicative <- function(location, scale) {
  gamlss(reformulate(location, "estimate"), reformulate(c(scale, "offset(log(variance) / 2)")), data = d, trace = FALSE)
}
some <- function(terms) terms[runif(length(terms)) < 0.5]

set.seed(1)
cat(toJSON(digits = NA, auto_unbox = TRUE, switch(arguments[1],
  pool = list(metafor = seconds(function() rma(estimate, variance, data = d), 40)),
  nested = list(metafor = seconds(function() rma.mv(estimate, variance, random = ~ 1 | paper / row, data = d), 3)),
  explain = list(
    additive = seconds(function() additive(c("se_o", "x1", "x2")), 20),
    multiplicative = seconds(function() summary(lm(estimate ~ se_o + x1 + x2, d, weights = 1 / variance)), 200),
    additive_scale = seconds(function() additive(c("se_o", "x1", "x2"), scale = ~x2), 4),
    additive_two_scales = seconds(function() additive(c("se_o", "x1", "x2"), scale = ~ x2 + b1), 3),
    multiplicative_scale = seconds(function() multiplicative(c("se_o", "x1", "x2"), c("x2", "b1")), 20)
  ),
  select = {
    location <- strsplit(arguments[3], " + ", fixed = TRUE)[[1]]
    both <- strsplit(arguments[4], " + ", fixed = TRUE)[[1]]
    list(
      metafor = seconds(function() AIC(additive(c("se_o", some(location)))), 30),
      gamlss = seconds(function() AIC(multiplicative(c("se_o", some(both)), some(c("se_o", both)))), 40)
    )
  }
)), "\n")
