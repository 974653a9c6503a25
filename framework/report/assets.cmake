# Embeds the CSS and JavaScript of report pages. Chart.js comes from the package libjs-chart.js.
find_file(NEFSIM_CHART_JS chart.min.js PATH_SUFFIXES share/javascript/chart.js REQUIRED
  DOC "The browser build of Chart.js 3")

# Sets `variable` to the concatenated contents of the files in the remaining arguments.
function(nefsim_read_asset variable)
  set(concatenated "")
  foreach(file ${ARGN})
    cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
    file(READ ${file} contents)
    string(APPEND concatenated "${contents}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()
  set(${variable} "${concatenated}" PARENT_SCOPE)
endfunction()

nefsim_read_asset(report_style report.css diagram.css)
nefsim_read_asset(report_chart_library ${NEFSIM_CHART_JS})
nefsim_read_asset(report_script zoom.js scaled_heatmap.js diagram.js report.js)
configure_file(${CMAKE_CURRENT_LIST_DIR}/assets.cpp.in report_assets.cpp @ONLY)
target_sources(nefsim_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/report_assets.cpp)
