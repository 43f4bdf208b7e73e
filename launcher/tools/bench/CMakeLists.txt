launcher_component(bench counters injection analysis)
add_dependencies(bench causal-spawner causal_tally)
