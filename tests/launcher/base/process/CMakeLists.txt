causal_test(process_tests base)
