# Recomputes, in place, every cell that comes from R. Inputs stay, and so do the cells that `source` lists.
# Run in this folder: Rscript remake.R
library(ReplicationSuccess)
library(BayesRep)

# Each further argument is a column and its expression in the cells of one row.
remake <- function(name, ...) {
  outputs <- as.list(substitute(list(...)))[-1]
  path <- paste0(name, ".csv")
  text <- read.csv(path, colClasses = "character")
  table <- type.convert(text, as.is = TRUE)
  for (i in seq_len(nrow(table))) {
    row <- as.list(table[i, ])
    for (word in intersect(c("alternative", "type"), names(row))) row[[word]] <- sub("-", ".", row[[word]])
    if (all(c("estimate_o", "estimate_r") %in% names(row))) {
      row <- c(row, with(row, list(z_o = estimate_o / se_o, z_r = estimate_r / se_r, c = (se_o / se_r)^2)))
    }
    precise <- strsplit(row$source, "[:;]")[[1]]
    for (column in setdiff(names(outputs), precise)) {
      value <- suppressWarnings(eval(outputs[[column]], row, globalenv()))
      text[i, column] <- if (is.na(value)) "NaN" else sprintf("%.15g", value)
    }
  }
  write.csv(text, path, row.names = FALSE, quote = FALSE)
}

upper_tail <- function(z) pnorm(z, lower.tail = FALSE)
toward <- function(original) if (original < 0) -1 else 1
pooled <- function(y_o, se_o, y_r, se_r) metafor::rma(c(y_o, y_r), sei = c(se_o, se_r), method = "EE")

remake("combination",
  p_two_trials = max(z2p(toward(z_o) * c(z_o, z_r), "greater")),
  estimate_meta = pooled(estimate_o, se_o, estimate_r, se_r)$beta[1],
  se_meta = pooled(estimate_o, se_o, estimate_r, se_r)$se,
  p_meta = upper_tail(toward(z_o) * pooled(estimate_o, se_o, estimate_r, se_r)$zval),
  p_edgington = pEdgington(z_o, z_r),
  p_edgington_weighted = pEdgington(z_o, z_r, r = 2)
)
remake("edgington_weights",
  p = if (weight_r >= weight_o) {
    pEdgington(po = p_o, pr = p_r, r = weight_r / weight_o)
  } else {
    pEdgington(po = p_r, pr = p_o, r = weight_o / weight_r)
  }
)
remake("sceptical_p",
  z_sceptical = zSceptical(z_o, z_r, c),
  p_nominal = pSceptical(z_o, z_r, c, "one.sided", "nominal"),
  p_golden = pSceptical(z_o, z_r, c, "one.sided", "golden"),
  p_controlled = pSceptical(z_o, z_r, c, "one.sided", "controlled"),
  p_nominal_two_sided = pSceptical(z_o, z_r, c, "two.sided", "nominal"),
  p_golden_two_sided = pSceptical(z_o, z_r, c, "two.sided", "golden"),
  p_controlled_two_sided = pSceptical(z_o, z_r, c, "two.sided", "controlled")
)
remake("sceptical_level",
  nominal_level = levelSceptical(level, c, alternative, type),
  type1_error = T1EpSceptical(level, c, alternative, type)
)
remake("level_limiting_effect", golden_level = ReplicationSuccess:::levelEquivalent(d_limit, level, alternative))

remake("bayes_factors",
  log_bf_replication = BFr(estimate_o, se_o, estimate_r, se_r, log = TRUE),
  bf_sceptical = BFs(estimate_o, se_o, estimate_r, se_r),
  bf_sceptical_truncated = BFs(estimate_o, se_o, estimate_r, se_r, truncate = TRUE)
)
remake("bf_replication_options",
  log_bf = BFr((1 - shrinkage) * estimate_o, se_o, estimate_r, se_r, sceptic_sd, truncate == 1, log = TRUE)
)
remake("bf_equality", log_bf = BFe(estimate_o, se_o, estimate_r, se_r, tau, log = TRUE))
for_means <- function(bf, ...) {
  row <- parent.frame()
  bf(to = row$t_o, no = row$n1_o, n2o = row$n2_o, tr = row$t_r, nr = row$n1_r, n2r = row$n2_r, type = row$type, ...)
}
remake("bf_smd",
  bf_replication = for_means(BFrSMD, ss = 0),
  bf_sceptic_vs_advocate = for_means(BFrSMD, ss = sceptic_sd),
  bf_sceptical = for_means(BFsSMD)
)

remake("compatibility", p_q = Qtest(estimate_o, estimate_r, se_o, se_r), p_replicate = pReplicate(zo = abs(z_o), c = c))
remake("prediction_interval",
  lower = predictionInterval(estimate_o, se_o, se_r, tau, conf_level, design_prior)$lower,
  mean = predictionInterval(estimate_o, se_o, se_r, tau, conf_level, design_prior)$mean,
  upper = predictionInterval(estimate_o, se_o, se_r, tau, conf_level, design_prior)$upper
)
remake("box_p", p = pBox(z_o, z_r, c, level, alternative))
remake("intrinsic_credibility",
  p_intrinsic = pIntrinsic(p, alternative = alternative, type = type),
  threshold = thresholdIntrinsic(p, alternative, type)
)
small_effect <- function(se, level) se * (qnorm(level / 2, lower.tail = FALSE) + qnorm(1 / 3))
remake("small_telescopes",
  effect_33 = small_effect(se_o, level),
  p = pnorm((toward(z_o) * estimate_r - small_effect(se_o, level)) / se_r)
)
small_effect_t <- function(n, type) power.t.test(n, power = 1 / 3, type = type, strict = TRUE, tol = 1e-13)$delta
groups <- c(one.sample = 1, two.sample = 2)
remake("small_telescopes_t",
  effect_33 = small_effect_t(n_o, type),
  p = pt(t_r, groups[type] * (n_r - 1), small_effect_t(n_o, type) * sqrt(n_r / groups[type]))
)
listed <- function(cell) as.numeric(strsplit(cell, ";")[[1]])
harmonic <- function(...) tryCatch(as.numeric(hMeanChiSq(...)), warning = function(only_a_bound) NaN)
remake("harmonic_mean",
  p_greater = harmonic(listed(estimates) / listed(ses), listed(weights), "greater"),
  p_two_sided = harmonic(listed(estimates) / listed(ses), listed(weights), "two.sided")
)

remake("power",
  power = if (method == "significance") {
    powerSignificance(z_o, c, level, design_prior, alternative, h, shrinkage, strict == 1)
  } else {
    powerReplicationSuccess(z_o, c, level, design_prior, alternative, method, shrinkage, h, strict == 1)
  }
)
remake("min_relative_effect",
  d_min = if (method == "significance") {
    effectSizeSignificance(z_o, c, level, alternative)
  } else {
    effectSizeReplicationSuccess(z_o, c, level, alternative, method)
  }
)
remake("sample_size",
  c = if (method == "significance") {
    sampleSizeSignificance(z_o, power, level, alternative, design_prior, h, shrinkage)
  } else {
    sampleSizeReplicationSuccess(z_o, power, level, alternative, method, design_prior, shrinkage, h)
  }
)
remake("design_edgington",
  power_at_c = powerEdgington(z_o, r = weight_ratio, c = c, level = level, designPrior = design_prior,
    shrinkage = shrinkage),
  c_for_target = sampleSizeEdgington(z_o, r = weight_ratio, power = target_power, level = level,
    designPrior = design_prior, shrinkage = shrinkage)
)
remake("interim_power",
  power = powerSignificanceInterim(z_o, z_i, c, f, level, design_prior, analysis_prior, alternative, shrinkage)
)
remake("project_power", project_power = PPpSceptical(level, c, level, power_o, alternative, type))
