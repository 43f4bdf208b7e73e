launcher_component(process cli)
