launcher_component(commands
  cli
)
