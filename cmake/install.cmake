include(CMakePackageConfigHelpers)

install(TARGETS hoist-cli)
install(TARGETS hoist-intercept hoist-audit DESTINATION ${private_libdir})
install(TARGETS hoist EXPORT hoist)
install(FILES include/hoist.h TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/hoist)
install(EXPORT hoist FILE hoist-config.cmake NAMESPACE hoist:: DESTINATION ${package_dir})
write_basic_package_version_file(hoist-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/hoist-config-version.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH prefix_from_pc /prefix/${CMAKE_INSTALL_LIBDIR}/pkgconfig /prefix)
configure_file(cmake/hoist.pc.in hoist.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/hoist.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
