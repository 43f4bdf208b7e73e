causal_test(symbols_tests symbols)
