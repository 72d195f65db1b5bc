EXTRA_DIST += bindings/godot/local.mk
