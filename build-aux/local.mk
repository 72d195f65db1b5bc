# How other build systems find an installed Keepsake.

pkgconfig_DATA = keepsake.pc

cmakedir = $(libdir)/cmake/keepsake
cmake_DATA = keepsake-config.cmake keepsake-config-version.cmake
CLEANFILES += $(cmake_DATA)
cmake_templates = build-aux/keepsake-config.cmake.in build-aux/keepsake-config-version.cmake.in

# Not left to configure, which would write the folders with ${prefix} in them.
$(cmake_DATA): $(cmake_templates) Makefile
	$(AM_V_GEN)sed -e 's|@libdir[@]|$(libdir)|' -e 's|@includedir[@]|$(includedir)|' \
		-e 's|@version[@]|$(VERSION)|' -e 's|@needs[@]|$(JANSSON_LIBS) $(PLUGIN_LIBS) $(LIBS)|' \
		$(srcdir)/build-aux/$@.in >$@

EXTRA_DIST += $(cmake_templates) build-aux/build-web build-aux/check-layers \
	build-aux/common.sh build-aux/cross-libraries build-aux/debian-sources \
	build-aux/need-packages build-aux/record-abi

# For a game's CMake build, and for the SDK.
EXTRA_DIST += CMakeLists.txt build-aux/cmake build-aux/make-sdk build-aux/sdk
