# Seconds to pool each species with metafor (Hartung-Knapp, floored) and apply the rules. Lower is better.
source(file.path(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))), "replication_rules.R"))
suppressMessages(library(metafor))
studies <- read.csv(commandArgs(TRUE)[1])
translate <- function() {
  fits <- lapply(split(studies, studies$species == "human"), function(s) rma(s$estimate, sei = s$se, test = "adhoc"))
  z <- sapply(fits, function(fit) -qnorm(pt(fit$zval, fit$ddf)))
  rule_values(z[[1]], z[[2]], (fits[[1]]$se / fits[[2]]$se)^2)
}
values <- translate()
repeats <- if (nrow(studies) > 500) 2 else 30
report(seconds = cpu_seconds(for (i in seq_len(repeats)) translate()) / repeats, golden = values$golden)
