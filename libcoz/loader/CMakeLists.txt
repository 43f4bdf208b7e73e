add_library(module_loader STATIC deep_binding.cpp dynamic_section.cpp loaded_modules.cpp objects.cpp)
target_link_libraries(module_loader PRIVATE injected_settings)
