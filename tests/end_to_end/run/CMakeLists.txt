causal_test(run_tests local_run)
add_dependencies(run_tests causal coz)
