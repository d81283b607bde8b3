# What `cmake --install` puts under a prefix. Nothing in it names the prefix, so it can be moved.

include(CMakePackageConfigHelpers)
set(CMAKE_INSTALL_LIBDIR lib CACHE PATH "Where the library goes, relative to the prefix")
include(GNUInstallDirs)

# Builds all that is installed, and none of the tests.
add_custom_target(installable DEPENDS unigrad)

install(TARGETS unigrad EXPORT unigrad)
install(DIRECTORY c_api/include/ TYPE INCLUDE)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/unigrad)
install(EXPORT unigrad NAMESPACE unigrad:: FILE unigradConfig.cmake DESTINATION ${package_dir})
write_basic_package_version_file(unigradConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/unigradConfigVersion.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH include_from_pkgconfig
     ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/unigrad.pc.in unigrad.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/unigrad.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES LICENSE TYPE DOC)
