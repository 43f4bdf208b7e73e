configure_file(../include/causal_heap.h "${CAUSAL_INCLUDE_DIR}/causal_heap.h" COPYONLY)
install(FILES ../include/causal_heap.h DESTINATION include)

# The parts that can be tested without taking over malloc.
add_library(heap_tables STATIC block_table.cpp private_memory.cpp sampler.cpp stack_memo.cpp word_map.cpp)
target_link_libraries(heap_tables PRIVATE injected_settings)

add_library(causal-heap SHARED allocator.cpp attachment.cpp fallback_walker.cpp malloc_hooks.cpp operator_hooks.cpp
  own_free_hooks.cpp stack_table.cpp symbol_lookup.cpp table_file.cpp thread_state.cpp tracker.cpp
  ../sanitizer_options.cpp)
target_include_directories(causal-heap PRIVATE ${libunwind_INCLUDE_DIRS})
target_link_libraries(causal-heap PRIVATE injected_settings heap_tables module_loader stack_walker)
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_link_options(causal-heap PRIVATE -nodefaultlibs "LINKER:-z,now,-z,defs,-z,nodelete,-z,separate-code,--as-needed,--version-script=${exports}")
target_link_libraries(causal-heap PRIVATE ${loader_part_of_libc} c gcc)
set_target_properties(causal-heap PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CAUSAL_LIB_DIR}" LINKER_LANGUAGE C
  LINK_DEPENDS "${exports}")
install(TARGETS causal-heap LIBRARY DESTINATION lib)
