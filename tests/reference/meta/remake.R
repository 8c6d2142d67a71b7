# Recomputes expected.json in place. Each record keeps its data, terms and method, and gets its figures anew.
# Run in this folder: Rscript remake.R
suppressPackageStartupMessages({
  library(metafor)
  library(gamlss)
  library(nlme)
})

expected <- jsonlite::read_json("expected.json")
tight <- list(threshold = 1e-13, tol = 1e-14, stepadj = 0.5, maxiter = 1e5)
table_of <- function(name) read.csv(paste0(name, ".csv"))
formula_of <- function(terms, outcome = NULL) reformulate(c("1", unlist(terms)), outcome)

# The record with every figure taken from `found`, in the record's own shape.
refill <- function(record, found) {
  inputs <- c("data", "terms", "scale_terms", "method", "cluster", "sampling_covariance", "names")
  for (key in setdiff(names(record), inputs)) {
    if (is.null(found[[key]])) stop("nothing was computed for ", key)
    if (!is.null(names(record[[key]]))) {
      record[[key]] <- refill(record[[key]], found[[key]])
    } else {
      values <- signif(as.numeric(found[[key]]), 12)
      record[[key]] <- if (is.list(record[[key]])) as.list(values) else values
    }
  }
  record
}

estimates <- function(fit) list(coef = fit$beta, se = fit$se, p = fit$pval, ci_low = fit$ci.lb, ci_high = fit$ci.ub)
likelihood <- function(fit) setNames(as.list(fitstats(fit)[-2, 1]), c("loglik", "aic", "bic", "aicc"))
half_logdet <- function(x) determinant(crossprod(x))$modulus / 2

effect_sizes <- function() {
  means <- table_of("synthetic_means")
  counts <- table_of("synthetic_counts")
  of_means <- function(measure, control = means$n_c, ...) {
    escalc(measure, m1i = m_t, sd1i = sd_t, n1i = n_t, m2i = m_c, sd2i = sd_c, n2i = control, data = means, ...)
  }
  of_counts <- function(measure) escalc(measure, ai = events_t, n1i = n_t, ci = events_c, n2i = n_c, data = counts)
  split <- means$n_c / ave(means$n_c, means$study, FUN = length)
  per_cent <- 100 / (means$m_c - means$m_sham)
  list(
    synthetic_means = list(
      MD = of_means("MD"), MD_pooled_variance = of_means("MD", vtype = "HO"),
      SMD = of_means("SMD"), ROM = of_means("ROM"),
      NMD_formula_only = with(of_means("MD"), list(yi = -per_cent * yi, vi = per_cent^2 * vi)),
      MD_control_split = of_means("MD", split), SMD_control_split = of_means("SMD", split)
    ),
    synthetic_counts = list(OR = of_counts("OR"), RR = of_counts("RR")),
    bcg = list(OR = escalc("OR", ai = tpos, bi = tneg, ci = cpos, di = cneg, data = table_of("bcg"))),
    synthetic_correlations = list(ZCOR = escalc("ZCOR", ri = r, ni = n, data = table_of("synthetic_correlations")))
  )
}

additive <- function(record, data) {
  fitted <- function(terms = record$terms, ...) {
    rma(yi, vi, mods = formula_of(terms), data = data, method = record$method, control = tight, ...)
  }
  ends <- function(fit, ...) with(predict(fit, ...), c(pi.lb[1], pi.ub[1]))
  fit <- fitted()
  knapp <- suppressWarnings(fitted(test = "knha"))
  found <- c(estimates(fit), likelihood(fit), list(
    tau2 = fit$tau2, tau2_se = fit$se.tau2, QE = fit$QE, QE_p = fit$QEp, I2 = fit$I2, H2 = fit$H2, R2 = fit$R2,
    QM = fit$QM, QM_p = fit$QMp, hk = estimates(knapp), hk_F = knapp$QM, hk_F_p = knapp$QMp
  ))
  if (record$method == "REML") {
    profile <- confint(fit, control = list(tol = 1e-14, tau2.max = 1e6))$random
    found <- c(found, list(
      tau2_ci = profile[1, 2:3], I2_ci = profile[3, 2:3], pi_z = ends(fit), pi_hk = ends(knapp),
      first_row = with(predict(fit), list(pred = pred[1], se = se[1], pi = ends(fit)))
    ))
  }
  if (!is.null(record$egger_classical)) {
    classical <- regtest(fit, model = "lm")
    line <- fitted("sqrt(vi)")
    found <- c(found, list(
      pi_t_k_minus_2 = ends(fit, pi.type = "Riley"),
      egger_classical = with(classical, list(t = zval, p = pval, slope = coef(fit)[2], limit = est)),
      egger_additive = list(z = line$zval[2], p = line$pval[2], slope = line$beta[2], limit = line$beta[1])
    ))
  }
  found
}

multiplicative <- function(record, data) {
  fit <- lm(formula_of(record$terms, "yi"), transform(data, weight = 1 / vi), weights = weight)
  deleted <- residuals(fit) / (1 - hatvalues(fit))
  tests <- coef(summary(fit))
  list(
    coef = coef(fit), se = tests[, 2], p = tests[, 4], ci_low = confint(fit)[, 1], ci_high = confint(fit)[, 2],
    phi = sigma(fit)^2, phi_ml = deviance(fit) / nrow(data), loglik_ml = logLik(fit), aic_ml = AIC(fit),
    bic_ml = BIC(fit), loglik_reml_without_xtx = logLik(fit, REML = TRUE),
    half_logdet_xtx = half_logdet(model.matrix(fit)),
    first_row_pi = predict(fit, data[1, ], interval = "prediction", weights = 1 / data$vi[1])[, 2:3],
    loo_residuals_first5 = deleted[1:5], loo_weighted_press = sum(deleted^2 / data$vi)
  )
}

location_scale_additive <- function(record, data) {
  fit <- rma(yi, vi,
    mods = formula_of(record$terms), scale = formula_of(record$scale_terms), data = data, method = record$method,
    control = list(optimizer = "Nelder-Mead", reltol = 1e-16, maxit = 1e5)
  )
  c(estimates(fit), likelihood(fit), list(scale_coef = fit$alpha, scale_se = fit$se.alpha, tau2_range = range(fit$tau2)))
}

# Both peers model the standard deviation, so their scale coefficients are half of those for ln φ.
location_scale_multiplicative <- function(record, data) {
  location <- formula_of(record$terms, "yi")
  if (record$method == "ML") {
    spread <- formula_of(c(record$scale_terms, "offset(log(vi) / 2)"))
    fit <- gamlss(location, spread, data = data, control = gamlss.control(c.crit = 1e-13, n.cyc = 1000, trace = FALSE))
    phi <- fitted(fit, "sigma")^2 / data$vi
    return(list(
      coef = coef(fit), scale_coef = 2 * coef(fit, "sigma"), loglik = logLik(fit), aic = AIC(fit), bic = fit$sbc,
      phi_range = range(phi), n_phi_below_1 = sum(phi < 1)
    ))
  }
  spread <- varComb(varFixed(~vi), varExp(form = reformulate(record$scale_terms[[1]])))
  fit <- gls(location, data, weights = spread, control = glsControl(opt = "optim", msTol = 1e-15, tolerance = 1e-13))
  list(
    coef = coef(fit), se = sqrt(diag(vcov(fit))), scale_coef = 2 * c(log(fit$sigma), coef(fit$modelStruct)),
    loglik_reml_without_xtx = logLik(fit), half_logdet_xtx = half_logdet(model.matrix(location, data))
  )
}

three_level <- function(record, data) {
  data <- transform(data, cluster = data[[record$cluster]], row = seq_len(nrow(data)))
  if (record$sampling_covariance == "shared control") {
    data$yi <- data$m_t - data$m_c
    covariance <- with(data, diag(sd_t^2 / n_t) + outer(cluster, cluster, "==") * sd_c^2 / n_c)
  } else {
    covariance <- diag(data$vi)
  }
  fit <- rma.mv(yi, covariance,
    mods = formula_of(record$terms), random = ~ 1 | cluster / row, data = data, method = record$method,
    control = list(rel.tol = 1e-12, sing.tol = 1e-20)
  )
  c(estimates(fit), likelihood(fit), list(sigma2_between = fit$sigma2[1], sigma2_within = fit$sigma2[2], QE = fit$QE))
}

loo <- function(record, data) {
  x <- model.matrix(formula_of(record$terms), data)[, -1, drop = FALSE]
  deleted <- function(tau2) {
    rows <- sapply(seq_len(nrow(data)), function(i) {
      rest <- rma(data$yi[-i], data$vi[-i], mods = x[-i, ], tau2 = tau2, control = tight)
      with(predict(rest, x[i, ]), c(data$yi[i] - pred, data$vi[i] + rest$tau2 + se^2))
    })
    list(residual = rows[1, ], variance = rows[2, ])
  }
  list(tau2_held = deleted(rma(data$yi, data$vi, mods = x, control = tight)$tau2), tau2_refitted = deleted(NULL))
}

# Each key of the file is remade by the function of that name.
remade <- function(record, key) refill(record, get(key)(record, table_of(record$data)))
expected$effect_sizes <- refill(expected$effect_sizes, effect_sizes())
expected$loo <- remade(expected$loo, "loo")
lists <- setdiff(names(expected), c("effect_sizes", "loo"))
expected[lists] <- lapply(lists, function(key) lapply(expected[[key]], remade, key))

as_json <- function(value) jsonlite::toJSON(value, auto_unbox = TRUE, digits = I(12))
entries <- sapply(names(expected), function(key) {
  if (!key %in% lists) return(as_json(expected[[key]]))
  paste0("[\n", paste(sapply(expected[[key]], as_json), collapse = ",\n"), "\n]")
})
writeLines(c("{", paste0('"', names(entries), '": ', entries, collapse = ",\n"), "}"), "expected.json")
