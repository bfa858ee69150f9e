# Fits TABLE FORMULA LINK with lme4 and prints JSON. A fourth argument asks for tight tolerances.
suppressMessages(library(lme4))
arguments <- commandArgs(TRUE)
table <- read.csv(arguments[1])
control <- if (length(arguments) > 3) {
  glmerControl(optimizer = "bobyqa", tolPwrss = 1e-11, optCtrl = list(maxfun = 1e5))
} else {
  glmerControl()
}
fit_from <- function(start) {
  suppressMessages(glmer(as.formula(arguments[2]), table, binomial(arguments[3]), control, start))
}
time <- system.time(fit <- fit_from(NULL))
# lme4 can stop early where a variance touches its bound, so a second start gets a chance.
if (length(arguments) > 3 && isSingular(fit, tol = 1e-3)) {
  again <- fit_from(list(theta = ifelse(getME(fit, "lower") == 0, 0.3, 0), fixef = fixef(fit)))
  if (logLik(again) > logLik(fit)) fit <- again
}
errors <- function(hessian) as.list(sqrt(diag(suppressWarnings(vcov(fit, use.hessian = hessian)))))
random <- as.data.frame(VarCorr(fit))
random <- random[is.na(random$var2), ]
cat(jsonlite::toJSON(auto_unbox = TRUE, digits = NA, list(
  cpu_s = time[["user.self"]] + time[["sys.self"]],
  fixed = as.list(fixef(fit)),
  se_hessian = errors(TRUE),
  se_conditional = errors(FALSE),
  sd = as.list(setNames(random$sdcor, paste(sub("[.][0-9]+$", "", random$grp), random$var1))),
  log_lik = as.numeric(logLik(fit)),
  singular = isSingular(fit, tol = 1e-3)
)))
