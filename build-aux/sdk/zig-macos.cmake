# CMake asks the Mac that it runs on whether there is @rpath, so on another system it has to be told.
set(CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG -Wl,-rpath,)
