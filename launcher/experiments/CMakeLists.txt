launcher_component(experiments cli process symbols profile diagnosis)
