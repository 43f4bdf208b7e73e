launcher_component(analysis profile)
target_link_libraries(analysis PRIVATE Boost::headers)
