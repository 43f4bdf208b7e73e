launcher_component(page profile)
