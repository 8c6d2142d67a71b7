# Recomputes, in place, the columns of adjusted.csv that come from R. Empty cells stay empty.
# Run in this folder: Rscript remake.R
suppressPackageStartupMessages(library(multcomp))
set.seed(1)

table <- read.csv("adjusted.csv", colClasses = "character")
for (rows in split(seq_len(nrow(table)), paste(table$data, table$family))) {
  pairs <- table[rows, ]
  message(pairs$data[1], ", ", pairs$family[1])
  data <- read.csv(file.path("groups", paste0(pairs$data[1], ".csv")), colClasses = c("character", "numeric"))
  groups <- unique(data$group)
  data$group <- factor(data$group, groups)
  weights <- outer(pairs$b, groups, "==") - outer(pairs$a, groups, "==")
  rownames(weights) <- paste(pairs$b, "-", pairs$a)
  tests <- glht(lm(value ~ group, data), mcp(group = weights))
  plain <- summary(tests, test = univariate())$test
  p <- 2 * pt(-abs(plain$tstat), tests$df)
  values <- split(data$value, data$group)
  welch <- function(part) mapply(function(a, b) t.test(values[[b]], values[[a]])[[part]], pairs$a, pairs$b)
  joint <- function(type) {
    precision <- GenzBretz(maxpts = 1e6, abseps = as.numeric(pairs$tolerance[1]) / 2)
    suppressWarnings(summary(tests, test = adjusted(type, algorithm = precision)))$test$pvalues
  }
  columns <- alist(
    estimate = plain$coefficients, se = plain$sigma, t = plain$tstat, df = tests$df, p = p,
    welch_df = welch("parameter"), welch_p = welch("p.value"),
    bonferroni = p.adjust(p, "bonferroni"), holm = p.adjust(p, "holm"), hochberg = p.adjust(p, "hochberg"),
    hommel = p.adjust(p, "hommel"), bh = p.adjust(p, "BH"),
    shaffer = joint("Shaffer"), single_step = joint("single-step"),
    step_down = joint(if (pairs$family[1] == "control") "free" else "Westfall"),
    tukey_kramer = ptukey(sqrt(2) * abs(plain$tstat), length(groups), tests$df, lower.tail = FALSE)
  )
  for (name in names(columns)) {
    if (any(pairs[[name]] != "")) table[rows, name] <- sprintf("%.11g", eval(columns[[name]]))
  }
}
write.csv(table, "adjusted.csv", row.names = FALSE, quote = FALSE)
