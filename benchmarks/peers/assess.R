# Seconds per pair for the p-value rules with the replication Bayes factor, and for the sceptical Bayes factor.
source(file.path(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))), "replication_rules.R"))
pairs <- read.csv(commandArgs(TRUE)[1])
sign <- ifelse(pairs$estimate_o < 0, -1, 1)
zo <- sign * pairs$estimate_o / pairs$se_o
zr <- sign * pairs$estimate_r / pairs$se_r
c <- (pairs$se_o / pairs$se_r)^2
rules <- cpu_seconds(values <- rule_values(zo, zr, c))
bayes <- cpu_seconds(factors <- mapply(sceptical_bf, zo, zr, c))
report(rules = rules / length(c), sceptical_bf = bayes / length(c),
       median_controlled = median(values$controlled), median_bf = median(factors, na.rm = TRUE))
