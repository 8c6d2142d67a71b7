# The four designs in plain R: Welch tests on simulated animals, and the posterior by Stan at its default settings.
# Arguments: groups, n, repetitions. Prints CPU seconds per repetition, without Stan's compilation.
suppressMessages(library(rstan))
arguments <- as.integer(commandArgs(trailingOnly = TRUE))
groups <- arguments[1]
n <- arguments[2]
reps <- arguments[3]
n1 <- (n * groups) %/% (groups + 2)
n2 <- (n * groups - n1 * groups) %/% 2

compiled <- file.path(tools::R_user_dir("holdsup", "cache"), "mixture.rds")
if (file.exists(compiled)) {
  model <- readRDS(compiled)
} else {
  dir.create(dirname(compiled), recursive = TRUE, showWarnings = FALSE)
  # conda-forge builds Stan against oneTBB, which its headers must be told.
  makevars <- tempfile()
  writeLines("CPPFLAGS += -DTBB_INTERFACE_NEW -w", makevars)
  Sys.setenv(R_MAKEVARS_USER = makevars)
  model <- stan_model(model_code = "
    data { int N; vector[N] y; vector[N] treated; real d1; real se1; real df1; }
    parameters { real base; real effect; real<lower=0> sigma; }
    model {
      target += log_mix(0.5, student_t_lpdf(effect | df1, d1, se1), student_t_lpdf(effect | 3, 0, se1));
      y ~ normal(base + effect * treated, sigma);
    }")
  saveRDS(model, compiled)
}

pairs <- combn(groups, 2)
winner_of <- function(animals) {
  p <- apply(pairs, 2, function(pair) t.test(animals[, pair[2]], animals[, pair[1]])$p.value)
  animals[, pairs[, which.min(p)]]
}
welch <- function(two) t.test(two[, 2], two[, 1])$conf.int
experiment <- function() {
  standard <- winner_of(matrix(rnorm(n * groups), n))
  first <- winner_of(matrix(rnorm(n1 * groups), n1))
  second <- matrix(rnorm(2 * n2), n2)
  prior <- t.test(first[, 2], first[, 1], var.equal = TRUE)
  data <- list(N = 2 * n2, y = c(second), treated = rep(0:1, each = n2),
               d1 = diff(colMeans(first)), se1 = prior$stderr, df1 = 2 * n1 - 2)
  draws <- as.matrix(suppressWarnings(sampling(model, data = data, refresh = 0)), "effect")
  c(welch(standard), welch(rbind(first, second)), welch(second), mean(draws), quantile(draws, c(0.025, 0.975)))
}

set.seed(1)
invisible(experiment())
spent <- system.time(replicate(reps, experiment()))
cat(sprintf('{"seconds": %g}\n', (spent[["user.self"]] + spent[["sys.self"]]) / reps))
