launcher_component(analysis profile)
target_link_libraries(analysis PRIVATE Boost::headers Eigen3::Eigen)
