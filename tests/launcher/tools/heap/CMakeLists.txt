causal_test(heap_tests heap)
