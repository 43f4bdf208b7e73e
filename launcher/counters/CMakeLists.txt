launcher_component(counters symbols ${PFM_LIBRARY})
# Inlined into its caller, it draws a false warning from GCC 12.
set_source_files_properties(records.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
