launcher_component(run analysis symbols)
