#include "backend/cuda/search.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/library.h"
#include "base/text.h"

enum { MAX_PYTHON_ROOTS = 4 };

struct search {
    int newest;
    void *found;
    struct text places;
    char problem[256]; /* why a library that is there did not load */
};

struct python_roots {
    char paths[MAX_PYTHON_ROOTS][PATH_MAX];
    int count;
};

static void *already_loaded(const char *stem, int major) {
    char soname[32];
    snprintf(soname, sizeof soname, "%s.so.%d", stem, major);
    return dlopen(soname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

static void load_from(struct search *search, const char *folder, int major) {
    char cublas[PATH_MAX + 32];
    char lt[PATH_MAX + 32];
    snprintf(cublas, sizeof cublas, "%s/libcublas.so.%d", folder, major);
    snprintf(lt, sizeof lt, "%s/libcublasLt.so.%d", folder, major);
    if (access(cublas, F_OK) != 0)
        return;
    /* cuBLASLt goes first, or LD_LIBRARY_PATH could supply one from another installation. */
    void *companion = NULL;
    if (library_open(lt, &companion) != HOIST_OK ||
        library_open(cublas, &search->found) != HOIST_OK)
        snprintf(search->problem, sizeof search->problem, " (%.250s)", last_error()->message);
}

/* A relative root would depend on the working directory, which is not to be trusted. */
static void try_folder(struct search *search, const char *root, const char *below) {
    if (search->found || !root || *root != '/')
        return;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%s", root, below);
    text_add(&search->places, ", %s", folder);
    for (int major = search->newest; major >= OLDEST_CUDA && !search->found; major--)
        load_from(search, folder, major);
}

static void try_process(struct search *search) {
    text_add(&search->places, "the process");
    for (int major = search->newest; major >= OLDEST_CUDA && !search->found; major--) {
        search->found = already_loaded("libcublas", major);
        void *lt = search->found ? NULL : already_loaded("libcublasLt", major);
        const char *path = lt ? library_path(lt) : "";
        if (*path == '/') {
            char folder[PATH_MAX];
            snprintf(folder, sizeof folder, "%.*s", (int)(strrchr(path, '/') - path), path);
            load_from(search, folder, major);
        }
    }
}

/* A running Python shows its environment by where its extension modules came from. */
static int note_python_root(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    struct python_roots *roots = data;
    const char *name = object->dlpi_name;
    const char *marker = strstr(name, "/site-packages/");
    if (!marker)
        marker = strstr(name, "/dist-packages/");
    if (!marker)
        return 0;
    char *root = roots->paths[roots->count];
    snprintf(root, PATH_MAX, "%.*s", (int)(strchr(marker + 1, '/') - name), name);
    for (int i = 0; i < roots->count; i++)
        if (strcmp(roots->paths[i], root) == 0)
            return 0;
    return ++roots->count == MAX_PYTHON_ROOTS;
}

/* Where no Python is running, as in `hoist info`, an activated environment stands in. */
static void note_activated(struct python_roots *roots, const char *prefix) {
    for (int minor = 8; prefix && roots->count == 0 && minor < 30; minor++) {
        snprintf(roots->paths[0], PATH_MAX, "%s/lib/python3.%d/site-packages", prefix, minor);
        roots->count = access(roots->paths[0], F_OK) == 0;
    }
}

static void try_python(struct search *search) {
    static struct python_roots roots; /* too large for a small thread's stack */
    roots.count = 0;
    dl_iterate_phdr(note_python_root, &roots);
    note_activated(&roots, secure_getenv("VIRTUAL_ENV"));
    note_activated(&roots, secure_getenv("CONDA_PREFIX"));
    for (int i = 0; i < roots.count; i++) {
        try_folder(search, roots.paths[i], "/nvidia/cu13/lib");
        try_folder(search, roots.paths[i], "/nvidia/cublas/lib");
        try_folder(search, roots.paths[i], "/../.."); /* a conda prefix's lib */
    }
    try_folder(search, secure_getenv("CONDA_PREFIX"), "/lib");
}

static void try_loader(struct search *search) {
    text_add(&search->places, ", the loader's path");
    for (int major = search->newest; major >= OLDEST_CUDA && !search->found; major--) {
        char soname[32];
        snprintf(soname, sizeof soname, "libcublas.so.%d", major);
        library_open(soname, &search->found);
    }
}

hoist_status search_cublas(int newest, void **library) {
    if (newest < OLDEST_CUDA)
        return FAIL(HOIST_NO_LIBRARY, "the NVIDIA driver is too old for CUDA %d", OLDEST_CUDA);
    char places[640];
    struct search search = {.newest = newest, .places = TEXT_IN(places)};
    try_process(&search);
    try_python(&search);
    try_loader(&search);
    try_folder(&search, secure_getenv("CUDA_HOME"), "/lib64");
    try_folder(&search, "/usr/local/cuda", "/lib64");
    try_folder(&search, "/opt/cuda", "/lib64");
    if (!search.found)
        return FAIL(HOIST_NO_LIBRARY, "no usable cuBLAS %s%s in: %s",
                    newest > OLDEST_CUDA ? "12 or 13" : "12", search.problem, places);
    *library = search.found;
    return HOIST_OK;
}

/* The toolkit, conda and CUDA 13's wheels have one folder; CUDA 12's wheels have one a library. */
static void *load_beside(const char *cublas, const char *wheel, const char *stem, int major,
                         struct search *search) {
    void *library = already_loaded(stem, major);
    for (int is_wheel = 0; !library && is_wheel <= 1; is_wheel++) {
        char path[PATH_MAX + 64];
        snprintf(path, sizeof path, is_wheel ? "%.*s/../../%s/lib/%s.so.%d" : "%.*s/%.0s%s.so.%d",
                 (int)(basename(cublas) - 1 - cublas), cublas, wheel, stem, major);
        if (access(path, F_OK) == 0 && library_open(path, &library) != HOIST_OK)
            snprintf(search->problem, sizeof search->problem, " (%.250s)", last_error()->message);
    }
    return library;
}

static int cuda_of_path(const char *cublas) {
    return strstr(basename(cublas), ".so.12") ? 12 : NEWEST_CUDA;
}

static hoist_status search_beside(const char *cublas, const char *wheel, const char *stem,
                                  int major, void **library) {
    struct search search = {0};
    *library = load_beside(cublas, wheel, stem, major, &search);
    return *library ? HOIST_OK
                    : FAIL(HOIST_NO_LIBRARY, "no usable %s.so.%d beside %s%s", stem, major, cublas,
                           search.problem);
}

/* What a library needs goes first, or LD_LIBRARY_PATH could supply another installation's. */
hoist_status search_cusparse(void *cublas, void **library) {
    const char *path = library_path(cublas);
    search_beside(path, "nvjitlink", "libnvJitLink", cuda_of_path(path), library);
    return search_beside(path, "cusparse", "libcusparse", 12, library);
}

hoist_status search_cusolver(void *cublas, void **library) {
    const char *path = library_path(cublas);
    search_cusparse(cublas, library);
    return search_beside(path, "cusolver", "libcusolver", cuda_of_path(path) - 1, library);
}

hoist_status search_nvrtc(void *cublas, void **library) {
    const char *path = library_path(cublas);
    return search_beside(path, "cuda_nvrtc", "libnvrtc", cuda_of_path(path), library);
}

void search_nvrtc_builtins(void *nvrtc, int major, int minor) {
    const char *beside = library_path(nvrtc);
    char path[PATH_MAX + 64];
    snprintf(path, sizeof path, "%.*slibnvrtc-builtins.so.%d.%d", (int)(basename(beside) - beside),
             beside, major, minor);
    library_open(path, &(void *){NULL});
}
