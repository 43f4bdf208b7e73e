causal_test(recorder_tests ranks)
