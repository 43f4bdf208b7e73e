launcher_component(bench counters analysis)
add_dependencies(bench causal-spawner causal_tally)
