#pragma once

// Marks a function that another module finds by its name.
#ifdef _WIN32
#define VT_EXPORTED extern "C" __declspec(dllexport)
#else
#define VT_EXPORTED extern "C" [[gnu::visibility("default")]]
#endif
