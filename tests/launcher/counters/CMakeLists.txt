causal_test(counters_tests counters bench tlb split_lock)
