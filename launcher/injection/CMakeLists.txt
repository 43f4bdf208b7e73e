launcher_component(injection symbols)
