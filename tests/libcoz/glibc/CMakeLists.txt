causal_test(object_table_tests object_finder ${CMAKE_DL_LIBS})
