launcher_component(commands
  cli
  page
  process
  report
)
