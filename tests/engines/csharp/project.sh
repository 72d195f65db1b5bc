# shellcheck shell=bash
# Sourced by `run` and `bench`: make the packages, and a folder outside the tree that can use them.
# shellcheck disable=SC2034 # It sets variables for the script that sources it.
# shellcheck source=bindings/csharp/dotnet.sh
. bindings/csharp/dotnet.sh

here=$top/tests/engines/csharp
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

need_dotnet
bindings/csharp/make-package "$@"
mkdir "$work/source"
cp "build-sdk/Keepsake.$version.nupkg" "$work/source"
only_source "$work" "$work/source"
# Or NuGet would go on using the first package of this version that it saw.
export NUGET_PACKAGES=$work/packages

# publish FOLDER: copy a project out of the tree, and publish it as a game would, in $work/NAME/out.
publish() {
    cp -R "$1" "$work"
    quietly "$work/publish.out" dotnet publish "$work/${1##*/}" -r linux-x64 --no-self-contained \
        -o "$work/${1##*/}/out"
}
