# flatbed_web_app(TARGET SOURCE)
#
# Builds web/ with npm. SOURCE, of TARGET, takes in the files from the folder FLATBED_WEB_FOLDER.
function(flatbed_web_app target source)
  find_program(NPM npm REQUIRED)
  set(web ${PROJECT_SOURCE_DIR}/web)
  set(folder ${PROJECT_BINARY_DIR}/web)
  set(built index.html app.js app.css icon.svg)
  list(TRANSFORM built PREPEND ${folder}/)
  file(GLOB_RECURSE sources ${web}/src/* ${web}/public/*)
  list(TRANSFORM sources REPLACE "/[^/]*$" "" OUTPUT_VARIABLE folders)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folders})

  add_custom_command(OUTPUT ${built}
    COMMAND ${web}/install
    COMMAND ${NPM} run --silent build -- --logLevel warn --emptyOutDir --outDir ${folder}
    DEPENDS ${sources} ${web}/index.html ${web}/vite.config.ts ${web}/package-lock.json
    WORKING_DIRECTORY ${web} COMMENT "Building the web app" VERBATIM)
  target_sources(${target} PRIVATE ${built})
  set_source_files_properties(${source} PROPERTIES
    OBJECT_DEPENDS "${built}" SKIP_UNITY_BUILD_INCLUSION ON COMPILE_DEFINITIONS FLATBED_WEB_FOLDER="${folder}")
endfunction()
