# `.ci/run sdk` runs these.
EXTRA_DIST += tests/sdk/common.sh tests/sdk/embedding.sh tests/sdk/game tests/sdk/tutorial.py
