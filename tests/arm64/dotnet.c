// The `dotnet` command, which NuGet's runtime comes without.
#include <stdlib.h>

int hostfxr_main_startupinfo(int count, const char** arguments, const char* host, const char* root, const char* app);

int main(int count, const char** arguments) {
    return hostfxr_main_startupinfo(count, arguments, arguments[0], getenv("DOTNET_ROOT"), "none");
}
