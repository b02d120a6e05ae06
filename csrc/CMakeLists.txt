# add_subdirectory(path/to/csrc art), then link to art::core. options.h lists the definitions that
# leave parts out; set them with target_compile_definitions(art_core PUBLIC ...).
cmake_minimum_required(VERSION 3.13)
project(art C)

file(GLOB sources CONFIGURE_DEPENDS *.c kernels/*.c)
add_library(art_core STATIC ${sources})
add_library(art::core ALIAS art_core)
target_include_directories(art_core PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_features(art_core PUBLIC c_std_99)
if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
    target_compile_options(art_core PRIVATE -ffunction-sections -fdata-sections)
endif()
