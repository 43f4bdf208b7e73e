configure_file(include/coz.h "${CAUSAL_INCLUDE_DIR}/coz.h" COPYONLY)
install(FILES include/coz.h DESTINATION include)

# Injected code brings no C++ library into the program. It keeps unwind tables, so that exceptions and
# cancellation pass through it, and binds at load time, so that no signal handler enters the loader.
set(CMAKE_CXX_IMPLICIT_LINK_LIBRARIES "")
add_library(injected_settings INTERFACE)
target_include_directories(injected_settings INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_options(injected_settings INTERFACE -O2 -fPIC -fvisibility=hidden -fno-exceptions -fno-rtti
  -fno-threadsafe-statics -fasynchronous-unwind-tables -ftls-model=initial-exec -fno-plt -U_FORTIFY_SOURCE)

# Before 2.34, glibc is split into several libraries. The runtime loads all those whose calls it wraps, since a wrapper
# could not find its function in one that the program opens later.
include(CheckFunctionExists)
check_function_exists(timer_create CAUSAL_LIBC_IS_WHOLE)
if(NOT CAUSAL_LIBC_IS_WHOLE)
  set(loader_part_of_libc dl)
  set(wrapped_parts_of_libc "-Wl,--push-state,--no-as-needed,-lpthread,-lrt,-lanl,-ldl,--pop-state")
endif()

add_folders(*)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(CONDITION_VERSION GLIBC_2.3.2)
else()
  set(CONDITION_VERSION GLIBC_2.17)
endif()
configure_file(runtime/hooks/exports.map.in exports.map @ONLY)

file(GLOB sources CONFIGURE_DEPENDS delay/*.cpp runtime/*/*.cpp)
add_library(coz SHARED ${sources} sanitizer_options.cpp)
target_link_libraries(coz PRIVATE injected_settings module_loader stack_walker ${wrapped_parts_of_libc})
target_link_options(coz PRIVATE -Wl,-z,now,-z,defs,-z,nodelete "-Wl,--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map")
set_target_properties(coz PROPERTIES LINKER_LANGUAGE C LIBRARY_OUTPUT_DIRECTORY "${CAUSAL_LIB_DIR}")
install(TARGETS coz LIBRARY DESTINATION lib)
