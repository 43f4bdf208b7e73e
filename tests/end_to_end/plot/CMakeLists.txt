if(TARGET viewer)
  causal_test(plot_test)
  add_dependencies(plot_test causal causal-page-server viewer)
endif()
