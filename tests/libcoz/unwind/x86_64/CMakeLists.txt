pkg_check_modules(assembly_libraries REQUIRED IMPORTED_TARGET openblas gmp libjpeg libcrypto)
causal_test(unwind_x86_64_tests stack_walker PkgConfig::assembly_libraries ${ZYDIS_LIBRARY})
target_sources(unwind_x86_64_tests PRIVATE assembly.cpp single_step.cpp)

# OpenBLAS picks its kernels by the processor. These are assembly throughout, and every x86-64 runs them.
add_test(NAME Libraries.OpenBlasOldestKernels COMMAND unwind_x86_64_tests --gtest_filter=Libraries.OpenBlas)
set_tests_properties(Libraries.OpenBlasOldestKernels PROPERTIES ENVIRONMENT OPENBLAS_CORETYPE=Prescott
  LABELS unwind_x86_64_tests)
