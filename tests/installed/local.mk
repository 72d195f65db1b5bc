# `.ci/run package` runs these, on each kind of installation.
EXTRA_DIST += tests/installed/use.sh tests/installed/CMakeLists.txt
