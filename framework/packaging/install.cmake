# The install rules. All paths are relative, so the installed tree is relocatable.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Before 1.0, each minor version may change the interface.
set_target_properties(nefsim PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  INSTALL_RPATH_USE_LINK_PATH ON)
file(RELATIVE_PATH command_to_library ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(nefsim_command PROPERTIES INSTALL_RPATH $ORIGIN/${command_to_library})

install(TARGETS nefsim EXPORT nefsim-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS nefsim_command)
install(DIRECTORY framework/include/ models/include/ neurons/include/ solvers/include/ TYPE INCLUDE)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/nefsim)
write_basic_package_version_file(nefsim-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT nefsim-targets NAMESPACE nefsim:: DESTINATION ${package_directory})
install(FILES
  ${CMAKE_CURRENT_LIST_DIR}/nefsim-config.cmake ${PROJECT_BINARY_DIR}/nefsim-config-version.cmake
  DESTINATION ${package_directory})

set(pkg_config_directory ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH pkg_config_to_prefix ${pkg_config_directory} ${CMAKE_INSTALL_PREFIX})
configure_file(${CMAKE_CURRENT_LIST_DIR}/nefsim.pc.in nefsim.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/nefsim.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# These keep the layout of the checkout, so that links stay valid. The scripts need a checkout.
set(shared_directory ${CMAKE_INSTALL_DATADIR}/nefsim)
file(GLOB models CONFIGURE_DEPENDS models/*.npz models/*.yaml)
install(FILES ${models} DESTINATION ${shared_directory}/models)
install(FILES README.md CHANGELOG.md DESTINATION ${shared_directory})
install(DIRECTORY docs examples DESTINATION ${shared_directory} PATTERN *.sh EXCLUDE)

set(license_directory ${CMAKE_INSTALL_DATADIR}/doc/nefsim)
install(FILES LICENSE DESTINATION ${license_directory} RENAME copyright)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/third-party.txt DESTINATION ${license_directory})

# Packages run on other machines, so only a portable build has a `package` target.
if(NEFSIM_PORTABLE AND PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_CONTACT "The nefsim authors")
  set(CPACK_PACKAGE_VENDOR ${CPACK_PACKAGE_CONTACT})
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Simulator for Neural Engineering Framework models")
  set(CPACK_PACKAGE_DESCRIPTION
    "The nefsim command, the C++ library with its headers, the examples and the manual.")
  set(CPACK_PACKAGE_FILE_NAME nefsim-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_STRIP_FILES ON)
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libeigen3-dev (>= 3.4)")
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  include(CPack)
endif()
