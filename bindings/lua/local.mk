EXTRA_DIST += bindings/lua/local.mk
