file(GLOB sources CONFIGURE_DEPENDS import/*.cc)
add_library(unigrad_import STATIC ${sources})
target_link_libraries(unigrad_import PUBLIC unigrad_core)

add_subdirectory(graphdef)

file(GLOB sources CONFIGURE_DEPENDS io/*.cc npy/*.cc safetensors/*.cc)
add_library(unigrad_files STATIC ${sources})
target_link_libraries(unigrad_files PUBLIC unigrad_cpu PRIVATE nlohmann_json::nlohmann_json)
