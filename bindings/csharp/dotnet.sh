# shellcheck shell=bash
# Sourced, from the top of the tree, by the scripts that build C#.
# shellcheck source=build-aux/sdk/inputs.sh
. build-aux/sdk/inputs.sh

# Put the .NET 8 SDK on the PATH. Debian has none.
need_dotnet() {
    local folder=$cache/dotnet-8
    if [ ! -f "$folder/installed" ]; then
        install_from_conda "$folder" dotnet-sdk=8
        touch "$folder/installed"
    fi
    export DOTNET_ROOT=$folder/lib/dotnet DOTNET_CLI_HOME=$folder/home
    export PATH=$DOTNET_ROOT:$PATH
    export DOTNET_NOLOGO=1 DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=0
    export DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1
    # No server outlives a build, and the short-lived tools spend no time on optimising themselves.
    export MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=false DOTNET_TieredPGO=0
}

# only_source FOLDER [PACKAGES]: projects under FOLDER get packages from that folder, or from nowhere.
only_source() {
    printf '<configuration><packageSources><clear />%s</packageSources></configuration>\n' \
        "${2:+<add key=\"local\" value=\"$2\" />}" >"$1/nuget.config"
    export NuGetAudit=false
}
