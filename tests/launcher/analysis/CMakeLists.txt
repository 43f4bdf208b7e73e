causal_test(analysis_tests analysis)
