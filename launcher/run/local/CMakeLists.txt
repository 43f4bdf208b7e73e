launcher_component(local_run run injection diagnosis)
