# `.ci/run sdk` runs these.
EXTRA_DIST += tests/sdk/archives.sh tests/sdk/common.sh tests/sdk/embedding.sh tests/sdk/game \
	tests/sdk/game.html tests/sdk/msvc.sh \
	tests/sdk/test_travel.py tests/sdk/tutorial.py
