launcher_component(bench counters injection analysis local_run)
add_dependencies(bench causal-spawner causal_tally)
