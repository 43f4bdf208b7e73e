causal_test(runtime_tests)
add_dependencies(runtime_tests coz causal_mpi)
