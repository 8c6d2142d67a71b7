# The replication rules in base R, written from the formulas. This is not ReplicationSuccess or BayesRep, though like
# them it uses one `integrate` or `uniroot` call per pair. All z-values are positive in the direction tested.
suppressMessages(library(jsonlite))
golden <- (1 + sqrt(5)) / 2
upper <- function(z) pnorm(z, lower.tail = FALSE)

sceptical_z <- function(zo, zr, c) {
  sum <- zo^2 + zr^2
  sqrt(2 * zo^2 * zr^2 / (sum + sqrt(sum^2 + 4 * (c - 1) * zo^2 * zr^2)))
}

null_tail <- function(z, c) {
  4 * integrate(function(x) dnorm(x) * upper(z * sqrt(1 + c / (x^2 / z^2 - 1))), z, Inf, abs.tol = 0,
                stop.on.error = FALSE)$value
}

log_bf <- function(zo, zr, c, g = 0) {
  dnorm(zr, 0, sqrt(1 + c * g), log = TRUE) - dnorm(zr, zo * sqrt(c), sqrt(1 + c), log = TRUE)
}

sceptical_bf <- function(zo, zr, c) {
  level <- function(g) log1p(g) / 2 - zo^2 * g / (2 * (1 + g))
  lead <- function(g) log_bf(zo, zr, c, g) - level(g)
  most <- max(zo^2 - 1, 0)
  if (lead(most) <= 0) return(exp(level(most)))
  if (lead(0) > 0) return(NaN)
  exp(level(uniroot(lead, c(0, most), tol = 1e-8)$root))
}

rule_values <- function(zo, zr, c, po = upper(zo), pr = upper(zr)) {
  z <- sceptical_z(zo, zr, c)
  one_sided <- function(tail) ifelse(zo > 0 & zr > 0, tail, 1 - tail)
  list(
    two_trials = pmax(po, pr), meta_analysis = upper((zo + sqrt(c) * zr) / sqrt(1 + c)),
    replication_bf = exp(log_bf(zo, zr, c)), edgington = po + pr, edgington_weighted = po + 2 * pr,
    nominal = one_sided(upper(z)), golden = one_sided(upper(z * sqrt(golden))),
    controlled = one_sided(sqrt(mapply(null_tail, z, c)) / 2)
  )
}

nine_verdicts <- function(v) {
  c(v$two_trials <= 0.025, v$meta_analysis < 0.025^2, v$replication_bf < 1 / 3, v$edgington <= 0.025 * sqrt(2),
    v$edgington_weighted <= 0.05, v$golden < c(0.025, 0.0361379, 0.0596495), v$controlled < 0.025)
}

cpu_seconds <- function(work) sum(system.time(work)[c("user.self", "sys.self")])
report <- function(...) cat(toJSON(list(...), auto_unbox = TRUE, digits = NA, na = "null"), "\n")
