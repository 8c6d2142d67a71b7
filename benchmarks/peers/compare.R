# Dunnett's and Tukey's adjusted p-values by multcomp, at its default accuracy. Argument: a CSV of group and value.
suppressMessages(library(multcomp))
animals <- read.csv(commandArgs(trailingOnly = TRUE)[1])
animals$group <- factor(animals$group, unique(animals$group))
seconds <- function(family) {
  system.time(suppressWarnings(summary(glht(aov(value ~ group, animals), mcp(group = family)))))[["elapsed"]]
}
invisible(seconds("Dunnett"))
cat(sprintf('{"dunnett": %g, "tukey": %g}\n', seconds("Dunnett"), seconds("Tukey")))
