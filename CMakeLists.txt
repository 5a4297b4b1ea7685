cmake_minimum_required(VERSION 3.20...4.0)
project(voxpath LANGUAGES NONE)

include(CheckLanguage)
check_language(CXX)
if(NOT CMAKE_CXX_COMPILER)
  message(FATAL_ERROR "voxpath needs a C++20 compiler to build, such as g++ or clang++.")
endif()
enable_language(CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON) # for clang-tidy

set(VOXPATH_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

file(GLOB_RECURSE sources RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS core/*.cpp)
# The slowest files compile first, so that none is left to run alone at the end.
list(PREPEND sources core/dijkstra/dijkstra.cpp core/dijkstra/tiles.cpp
                     core/any_angle/theta_flood.cpp core/any_angle/theta_star.cpp)
list(REMOVE_DUPLICATES sources)
nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN voxpath ${sources})
target_include_directories(_core PRIVATE core)

if(NOT MSVC)
  # A fused multiply-add rounds differently, and routes must not depend on the processor.
  target_compile_options(_core PRIVATE -ffp-contract=off -Wall -Wextra)
endif()

# Without optimisation, most of the time goes on reading these again for each file.
if(CMAKE_BUILD_TYPE STREQUAL Debug)
  target_precompile_headers(_core PRIVATE <algorithm> <array> <atomic> <chrono> <cmath> <functional>
                                          <memory> <numeric> <optional> <span> <variant> <vector>)
endif()

if(VOXPATH_SANITIZE)
  target_compile_options(_core PRIVATE -fsanitize=${VOXPATH_SANITIZE} -fno-sanitize-recover=all
                                       -UNDEBUG -D_GLIBCXX_ASSERTIONS)
  target_link_options(_core PRIVATE -fsanitize=${VOXPATH_SANITIZE})
endif()

install(TARGETS _core LIBRARY DESTINATION voxpath)
