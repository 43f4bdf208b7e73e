# Thousands of simulated runs judge the statistics. Unoptimised and sanitized they would take minutes.
if(NOT CAUSAL_SANITIZE)
  causal_test(simulation_tests analysis)
  target_compile_options(simulation_tests PRIVATE -O1)
endif()
