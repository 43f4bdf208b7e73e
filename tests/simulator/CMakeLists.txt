# Thousands of simulated runs judge the method. Unoptimised and sanitized they would take far too long.
add_library(simulator STATIC simulator.cpp "${PROJECT_SOURCE_DIR}/libcoz/delay/account.cpp")
target_include_directories(simulator PUBLIC ..)
target_link_libraries(simulator PUBLIC run diagnosis test_support)
target_compile_options(simulator PRIVATE -O2)
causal_test(simulator_tests simulator rapidcheck)
