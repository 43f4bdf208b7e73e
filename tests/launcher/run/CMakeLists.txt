causal_test(recorder_tests local_run)
