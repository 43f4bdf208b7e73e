causal_test(cli_tests base)
