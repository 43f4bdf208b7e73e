launcher_component(heap injection profile)
