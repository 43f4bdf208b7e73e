causal_test(system_programs_tests)
add_dependencies(system_programs_tests causal coz causal-heap)
