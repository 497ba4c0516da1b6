file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
add_library(ballast_widgets STATIC ${sources})
set_target_properties(ballast_widgets PROPERTIES AUTOMOC ON UNITY_BUILD_MODE GROUP)
foreach(source ${sources})
  get_filename_component(folder ${source} DIRECTORY)
  get_filename_component(folder ${folder} NAME)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()
# Qt does the heavy work here, so further optimisation would only lengthen the build.
target_compile_options(ballast_widgets PRIVATE $<$<CONFIG:Release>:-O1>)
find_package(GIF REQUIRED)
# Not ballast_jobs: the window trains through its worker process, and links no learner.
target_link_libraries(ballast_widgets PUBLIC
  ballast_report Qt6::Widgets Qt6::Charts Qt6::OpenGL Qt6::Svg
  PRIVATE GIF::GIF)

file(GLOB_RECURSE resources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/shaders/*
  ${PROJECT_SOURCE_DIR}/resources/*.svg ${PROJECT_SOURCE_DIR}/resources/*.qss
  ${PROJECT_SOURCE_DIR}/projects/*.toml ${PROJECT_SOURCE_DIR}/projects/*.md)
qt_add_resources(ballast_widgets ballast PREFIX / BASE ${PROJECT_SOURCE_DIR} FILES ${resources})
