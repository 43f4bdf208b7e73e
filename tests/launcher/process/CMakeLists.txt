causal_test(process_tests process)
