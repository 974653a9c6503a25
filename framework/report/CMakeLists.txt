# Figures and HTML pages.
nefsim_add_component(report
  DEPENDS io
  LIBRARIES nlohmann_json::nlohmann_json
  SOURCES
    dot.cpp
    figures.cpp
    report.cpp
    text_table.cpp)

include(assets.cmake)
