find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC launcher_settings fmt::fmt GTest::gmock GTest::gtest_main)
target_compile_definitions(test_support PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}")

add_folders(libcoz/* launcher/* end_to_end/*)
