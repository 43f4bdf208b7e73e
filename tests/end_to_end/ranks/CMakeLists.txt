causal_test(job_tests nlohmann_json::nlohmann_json ALONE)
add_dependencies(job_tests causal coz causal_mpi)
