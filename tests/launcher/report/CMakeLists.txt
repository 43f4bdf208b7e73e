causal_test(report_tests report)
