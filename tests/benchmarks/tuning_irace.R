# Runs irace for tuning_rivals.py, which sends a line for each search and answers each request for a run.
# irace's "time" is evaluations. Where there is a target it minimises them as its manual advises for running times:
# with adaptive capping, and ten times the budget for an unsolved run. Otherwise it minimises cost, with its defaults.

suppressMessages(library(irace))
input <- file("stdin", "r")
receive <- function() unlist(strsplit(readLines(input, 1), "\t"))
send <- function(...) {
  cat(..., "\n")
  flush(stdout())
}

while (length(asked <- receive())) {
  numbers <- as.numeric(asked[1:4])
  effort <- numbers[2]
  budget <- numbers[3]
  parameters <- readParameters(text = paste(asked[-(1:4)], collapse = "\n"))
  values <- function(configuration) vapply(configuration[parameters$names], as.character, "")
  scenario <- list(
    parameters = parameters, instances = "the instance", seed = numbers[1], logFile = "", quiet = TRUE,
    targetRunner = function(experiment, scenario) {
      bound <- if (is.null(experiment$bound) || is.na(experiment$bound)) budget else ceiling(experiment$bound)
      send("RUN", experiment$seed, sprintf("%d", as.integer(bound)), values(experiment$configuration))
      answer <- as.numeric(receive())
      list(cost = answer[1], time = answer[2])
    }
  )
  if (numbers[4]) {
    scenario <- c(scenario, list(maxTime = effort, capping = TRUE, boundMax = budget, boundPar = 10))
  } else {
    scenario$maxExperiments <- effort %/% budget
  }
  send("WINNER", values(irace(scenario)[1, ]))
}
