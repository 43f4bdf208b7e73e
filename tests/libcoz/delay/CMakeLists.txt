causal_test(delay_tests rapidcheck)
target_sources(delay_tests PRIVATE "${PROJECT_SOURCE_DIR}/libcoz/delay/account.cpp")
