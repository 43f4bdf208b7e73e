launcher_component(profile base)
