if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(decoder instruction_x86_64.cpp)
else()
  set(decoder instruction_arm64.cpp)
endif()
add_library(stack_walker STATIC call_frame_program.cpp eh_frame.cpp ${decoder} return_path.cpp rules.cpp
  stack_bounds.cpp stack_walker.cpp)
target_link_libraries(stack_walker PRIVATE injected_settings object_finder)
