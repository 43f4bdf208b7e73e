launcher_component(diagnosis base)
