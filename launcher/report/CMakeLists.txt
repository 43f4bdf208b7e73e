launcher_component(report analysis)
