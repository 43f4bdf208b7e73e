launcher_component(ranks local_run)
