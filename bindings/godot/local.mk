EXTRA_DIST += \
	bindings/godot/addon/holder.gd bindings/godot/addon/keepsake.gd \
	bindings/godot/addon/keepsake.gdextension bindings/godot/addon/manifest.gd \
	bindings/godot/addon/nodes.gd bindings/godot/addon/plugin.cfg \
	bindings/godot/addon/plugin.gd bindings/godot/addon/result.gd \
	bindings/godot/addon/session.gd bindings/godot/addon/slot.gd \
	bindings/godot/addon/thumbnail.gd bindings/godot/example/meadow.gd \
	bindings/godot/example/meadow.tscn bindings/godot/example/project.godot \
	bindings/godot/get-godot bindings/godot/inputs.sh bindings/godot/local.mk \
	bindings/godot/make-package bindings/godot/src/build.c bindings/godot/src/columns.c \
	bindings/godot/src/columns.h bindings/godot/src/convert.h bindings/godot/src/defaults.c \
	bindings/godot/src/defaults.h bindings/godot/src/extension.c bindings/godot/src/godot.c \
	bindings/godot/src/godot.h bindings/godot/src/native.c bindings/godot/src/native.h \
	bindings/godot/src/snapshot.c bindings/godot/src/tags.c bindings/godot/src/waiting.c \
	tests/engines/godot/bench tests/engines/godot/project/disks.gd \
	tests/engines/godot/game-state.gd \
	tests/engines/godot/load-scripts.gd tests/engines/godot/play-example.gd \
	tests/engines/godot/project/bench.gd tests/engines/godot/project/data/game.json \
	tests/engines/godot/project/data/hero.json tests/engines/godot/project/defaults.gd \
	tests/engines/godot/project/groups.gd tests/engines/godot/project/main.gd \
	tests/engines/godot/project/main.tscn tests/engines/godot/project/manifests.gd \
	tests/engines/godot/project/project.godot tests/engines/godot/project/quitting.gd \
	tests/engines/godot/project/scripts.gd tests/engines/godot/project/slots.gd \
	tests/engines/godot/project/suite.gd tests/engines/godot/project/travel.gd \
	tests/engines/godot/project/values.gd tests/engines/godot/project/waiter.gd \
	tests/engines/godot/projects.sh tests/engines/godot/run tests/engines/godot/run-manual.gd
