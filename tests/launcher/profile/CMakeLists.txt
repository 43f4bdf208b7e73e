causal_test(profile_tests profile)
