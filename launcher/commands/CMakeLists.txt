launcher_component(commands
  cli
  report
)
