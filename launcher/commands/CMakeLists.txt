launcher_component(commands
  cli
  heap
  page
  process
  report
)
