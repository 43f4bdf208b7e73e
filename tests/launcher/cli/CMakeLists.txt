causal_test(cli_tests cli)
