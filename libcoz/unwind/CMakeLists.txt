add_library(stack_walker STATIC call_frame_program.cpp eh_frame.cpp stack_bounds.cpp stack_walker.cpp)
target_link_libraries(stack_walker PRIVATE injected_settings)
