causal_test(page_test page)
