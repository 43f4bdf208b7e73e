launcher_component(diagnosis cli process)
