# The program that `causal split-lock --test` runs. Its line table is part of the test.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  add_executable(causal-split-lock-sample sample.c)
  target_compile_options(causal-split-lock-sample PRIVATE -O1 -g "-fdebug-prefix-map=${PROJECT_SOURCE_DIR}=.")
  set_target_properties(causal-split-lock-sample PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CAUSAL_LIB_DIR}")
  install(TARGETS causal-split-lock-sample RUNTIME DESTINATION lib)
endif()
